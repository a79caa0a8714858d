# A program that starts `java` or a tool from java.home, as test runners and benchmark harnesses do, gets the VM that it runs on itself.
#: jdks 17
#: modes tiered
#: timeout 120
$VM -Xmx64m -Dshop.name=corner -cp "$BUILT" Parent "$BUILT"
