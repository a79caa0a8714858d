# Names, descriptors, access flags and the class hierarchy are checked before any code runs.
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
