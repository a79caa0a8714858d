# A thread that waits in a critical region holds up nobody, and nor do threads that take turns in regions.
#: modes tiered
# The young space is so large that java has no need to collect while the region is open.
$VM -Xms256m -Xmn128m -Djava.library.path="$BUILT" -cp "$BUILT" CriticalWait
