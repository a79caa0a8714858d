# JNA calls C and is called back through libffi; Bouncy Castle does its cryptography in Java.
#: jdks 17
#: packages libjna-java libbcprov-java
#: timeout 300
#: modes tiered
#: on-request
$VM -cp "/usr/share/java/jna.jar:/usr/share/java/bcprov.jar:$BUILT" Keys
