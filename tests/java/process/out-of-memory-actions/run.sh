# The flags with which Solr, Spark on YARN, Hadoop and Cassandra end a process whose heap has run out, so that it is restarted.
#: modes tiered
#: jdks 11 17
ulimit -c 0
try() {
  $VM -Xmx32m "$@" -cp "$BUILT" Starved > out 2> /dev/null
  echo "$1: status $?, lives on: $(grep -c 'lives on' out)"
}
try -XX:+ExitOnOutOfMemoryError
try -XX:+CrashOnOutOfMemoryError -XX:ErrorFile=crash.log
echo "the error file names the cause: $(grep -qs 'OutOfMemory' crash.log && echo yes || echo no)"
try '-XX:OnOutOfMemoryError=kill -9 %p'
try '-XX:OnOutOfMemoryError=touch first;touch second'
echo "both commands ran: $([ -e first ] && [ -e second ] && echo yes || echo no)"
