# Type tests and megamorphic calls on classes that have hundreds of interfaces.
#: jdks 17
#: modes tiered
#: compiled Faces.ask
$VM -Xbatch -cp "$BUILT" ManyInterfaces
