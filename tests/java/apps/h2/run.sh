# H2 on a database file: batches, commits and rollbacks, concurrent transfers, joins, a Java function, then reopening in a new process.
#: jdks 17
#: packages libh2-java
#: timeout 300
#: modes tiered
set -e
$VM -cp "/usr/share/java/h2.jar:$BUILT" Shop load
$VM -cp "/usr/share/java/h2.jar:$BUILT" Shop report
