# Only memory limits the number of references, and deleted ones are reused in any order.
#: jdks 11 17 21 25
#: modes tiered
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Many
