"$JAVA_HOME/bin/javac" -d . "$CASE/Swap.java"
printf '%s\n' 'Premain-Class: Swap' 'Can-Redefine-Classes: true' 'Can-Retransform-Classes: true' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest
