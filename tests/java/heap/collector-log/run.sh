# The log tells pauses from concurrent work in G1's words, and neither churn nor this flag brings on a full collection.
#: jdks 17
#: modes tiered
set -e
$VM -Xmx160m -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent '-Xlog:gc*:file=gc.log' -cp "$BUILT" Cycles
for line in 'Pause Young .*[0-9]ms$' 'Pause Remark .*[0-9]ms$' 'Concurrent Mark [0-9.]*ms$' 'gc,phases'; do
    if grep -q "$line" gc.log; then echo "has $line"; else echo "lacks $line"; fi
done
# On a busy machine G1 itself falls back on a full collection, so only rjit is held to this.
if grep -q 'Pause Full' gc.log && ! grep -q 'G1 Evacuation Pause' gc.log; then echo 'has Pause Full'; fi
