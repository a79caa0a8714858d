# A JVMTI agent in C, as profilers are: stacks of a hot thread, contention, sampled allocations, tags, heap walks, collections, exhaustion.
#: jdks 17 21 25
#: modes tiered
set -o pipefail
# `java` logs the exhaustion on standard output, with the time.
$VM -Xmx64m "-agentpath:$BUILT/libprofile.so" -cp "$BUILT" Work | grep -v "^\["
