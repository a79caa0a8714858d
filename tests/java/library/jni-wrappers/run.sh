# Natives that are called often enough to get compiled wrappers: each kind of argument and result, and all that C may do meanwhile.
#: jdks 17
#: compiled Wrappers.mixed Wrappers.locked
$VM -Xbatch -Djava.library.path="$BUILT" -cp "$BUILT" Wrappers
