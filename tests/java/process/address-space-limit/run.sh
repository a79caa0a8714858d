# The limits on memory that a batch scheduler sets: a thread reserves little more than its stack, and the heap only counts as far as it is used.
#: modes tiered
export MALLOC_ARENA_MAX=2
small='-XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=16m -XX:+UseSerialGC'
(ulimit -v $((4 << 20)); $VM -Xmx256m -cp "$BUILT" Pool)
(ulimit -v $((600 << 10)); $VM -Xmx128m $small -cp "$BUILT" Churn)
(ulimit -v $((3 << 20)); $VM $small -cp "$BUILT" Churn)
(ulimit -d $((300 << 10)); $VM -Xms8m -Xmx4g $small -cp "$BUILT" Churn)
(ulimit -v $((900 << 10)); $VM -Xmx128m $small -cp "$BUILT" Crowd)
