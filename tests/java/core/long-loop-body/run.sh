# The interpreter takes no machine stack for each instruction, however many run between two calls.
#: jdks 11 17
#: modes interpreted
$VM -Xss256k -cp "$BUILT" Body
