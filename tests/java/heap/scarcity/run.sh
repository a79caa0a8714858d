# The collector copes when the system refuses it address space or threads, and when a pinned array splits the free room.
#: jdks 17
#: modes tiered
set -e
export MALLOC_ARENA_MAX=2
small='-XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=16m -XX:+UseSerialGC'
(ulimit -v $((4 << 20)); $VM -Xmx1g $small -cp "$BUILT" Scarcity promote)
LD_PRELOAD="$BUILT/libscarcity.so" $VM -Xmx256m $small -Xlog:disable -cp "$BUILT" Scarcity threads
$VM -Xmx512m -Xmn16m -XX:+UseSerialGC -Djava.library.path="$BUILT" -cp "$BUILT" Scarcity pin
