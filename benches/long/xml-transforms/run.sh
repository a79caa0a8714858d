# The JDK's XML processors parse, query, transform and write a document, round after round.
#: jdks 17
#: timeout 400
$VM -cp "$BUILT" Transforms
