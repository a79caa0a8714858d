# A Byte Buddy agent retransforms a hot class and one of the JDK's, and then takes its advice back.
#: jdks 17
#: packages libbyte-buddy-java
#: timeout 300
#: modes tiered
$VM -javaagent:"$BUILT/agent.jar" -cp "/usr/share/java/byte-buddy.jar:/usr/share/java/asm.jar:/usr/share/java/asm-commons.jar:$BUILT" Advised
