# Start scripts read the heap's size from -XX:+PrintFlagsFinal, and size estimators ask the diagnostic bean how wide a reference is.
#: jdks 17
#: modes tiered
flags='-Xms32m -Xmx64m -XX:MaxDirectMemorySize=16m'
$VM $flags -XX:+PrintFlagsFinal -version 2> /dev/null | awk '$2 ~ /^(MaxHeapSize|InitialHeapSize|MaxDirectMemorySize|UseCompressedOops)$/ { print "printed", $2, $4 }'
$VM $flags -cp "$BUILT" Flags MaxHeapSize MaxDirectMemorySize UseCompressedOops ObjectAlignmentInBytes NoSuchFlag
