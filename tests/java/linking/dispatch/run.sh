# Method selection in the corners: package-private overriding, invokespecial, and classes loaded after compilation.
$VM -cp "$BUILT:/usr/share/java/asm.jar" Listing "$CASE/trials.txt"
