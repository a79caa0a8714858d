# A method of nearly the largest legal size is compiled.
#: jdks 17
#: modes tiered
#: compiled Huge.step
$VM -Xbatch -cp "$BUILT" Huge
