"$JAVA_HOME/bin/javac" --release 8 -cp /usr/share/java/byte-buddy.jar -d . "$CASE/Advised.java"
printf '%s\n' 'Premain-Class: Advised' 'Can-Retransform-Classes: true' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest
