# An array of any age stays in place throughout a critical region, while collections of every kind go on around it.
#: jdks 17 25
#: modes tiered
# Of java's usual collectors only G1 pins arrays.
$VM -Xmx96m -XX:+UseG1GC -XX:ParallelGCThreads=3 -Djava.library.path="$BUILT" -cp "$BUILT" Pinning
