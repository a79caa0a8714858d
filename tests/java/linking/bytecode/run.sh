# Bytecode verification, by type inference (version 49) and by stack maps: what is refused and what must pass.
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
