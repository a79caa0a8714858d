# Symbolic references that do not resolve raise the right LinkageError, at the instruction, every time.
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
