# The whole text of each linkage error that the other listings do not provoke.
#: modes tiered
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
