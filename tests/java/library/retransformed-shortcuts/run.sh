# Code that an agent adds to Object's constructor and to a small library method runs, cold and hot.
#: jdks 8 11 17
#: modes interpreted tiered
#: packages libasm-java
$VM -Xbatch -javaagent:"$BUILT/agent.jar" -cp /usr/share/java/asm.jar Counter
