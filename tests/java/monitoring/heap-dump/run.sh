# Heap dumps from HotSpotDiagnosticMXBean and -XX:+HeapDumpOnOutOfMemoryError hold the classes, fields, arrays, roots and stacks.
#: jdks 17
#: modes tiered
read_dump() { "$JAVA_HOME/bin/java" -cp "$BUILT" Reader "$1"; }
plain() { sed -E 's/pid[0-9]+/pidN/; s/\[[0-9]+ bytes in [0-9.,]+ secs\]/[]/'; }
echo '> the bean'
$VM -Xmx32m -cp "$BUILT" Leak bean asked.hprof
read_dump asked.hprof
echo '> out of memory, twice'
$VM -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -cp "$BUILT" Leak fill | plain
read_dump java_pid*.hprof
echo '> HeapDumpPath'
mkdir dumps
$VM -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -cp "$BUILT" Leak fill | plain | grep Dumping
$VM -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps/named.hprof -XX:+ExitOnOutOfMemoryError -cp "$BUILT" Leak fill > /dev/null
echo "status $?"
stat -c '%n %a' dumps/* | plain
