# What an agent adds to the library runs wherever it would with java, and nowhere else.
#: jdks 11 17
#: modes tiered
$VM -Xbatch -javaagent:"$BUILT/agent.jar" -cp /usr/share/java/asm.jar Alterer
