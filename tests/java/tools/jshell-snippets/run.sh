# JShell runs its snippets in a child of the same VM, over JDWP: it redefines a method, reports an exception, and stops an endless loop.
#: jdks 17 25
#: modes tiered
#: timeout 120
$VM -Xmx256m -cp "$BUILT" Snippets
