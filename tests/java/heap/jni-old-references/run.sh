# Without System.gc(), global references keep and follow old objects, and weak ones are cleared once theirs are dead.
#: jdks 17 25
#: modes tiered
$VM -Xmx96m -XX:ParallelGCThreads=3 -Djava.library.path="$BUILT" -cp "$BUILT" Globals
