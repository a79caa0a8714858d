# Upcalls compute as Java does whatever C's floating-point mode is, also on a thread of C's, and while that is ending.
#: jdks 25
#: modes tiered
$VM --enable-native-access=ALL-UNNAMED -Djava.library.path="$BUILT" -cp "$BUILT" Upcalls
