#!/bin/sh
# hooking-agent.sh NAME: makes agent.jar of the test's NAME.java, which uses ASM to make the library call `Hook.hit`.
set -e
mkdir boot
"$JAVA_HOME/bin/javac" -d boot "$SHARED/Hook.java"
"$JAVA_HOME/bin/jar" cf hook.jar -C boot .
"$JAVA_HOME/bin/javac" -cp boot:/usr/share/java/asm.jar -d . "$CASE/$1.java"
printf '%s\n' "Premain-Class: $1" 'Can-Retransform-Classes: true' 'Boot-Class-Path: hook.jar' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest "$1"*.class
