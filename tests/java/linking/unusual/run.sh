# Valid bytecode that javac never writes must run, interpreted and compiled.
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
