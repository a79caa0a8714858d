mkdir boot
echo 'public class Hook { public static Thread thread; public static int hits; public static void hit() { if (Thread.currentThread() == thread) hits++; } }' > Hook.java
"$JAVA_HOME/bin/javac" -d boot Hook.java
"$JAVA_HOME/bin/jar" cf hook.jar -C boot .
"$JAVA_HOME/bin/javac" -cp boot:/usr/share/java/asm.jar -d . "$CASE/Alterer.java"
printf '%s\n' 'Premain-Class: Alterer' 'Can-Retransform-Classes: true' 'Boot-Class-Path: hook.jar' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest Alterer*.class
