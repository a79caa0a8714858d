# Rhino's interpreter of JavaScript runs a script that makes objects, closures, strings and JSON, round after round.
#: jdks 17
#: packages librhino-java
#: timeout 400
$VM -cp "/usr/share/java/js.jar:$BUILT" Scripts
