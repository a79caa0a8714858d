# Linking of newer class files: sealed classes, nests, final fields, dynamic constants and call sites.
#: jdks 11 17 21 25
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
