# References reach objects beyond 32 GB and 64 GB, and a heap of a terabyte starts.
# The arguments are the gigabytes of padding, and those that the heap must at least report.
#: jdks 17 25
#: modes tiered
#: compiled HugeHeap.walk
set -e
$VM -Xbatch -Xmx40g -cp "$BUILT" HugeHeap 33 36
$VM -Xbatch -Xmx100g -cp "$BUILT" HugeHeap 66 90
$VM -Xbatch -Xmx1t -cp "$BUILT" HugeHeap 0 900
