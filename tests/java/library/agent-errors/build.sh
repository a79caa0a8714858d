"$JAVA_HOME/bin/javac" -d . "$CASE/Refused.java"
# A long line of a manifest is folded, and names are not case-sensitive.
printf '%s\r\n' 'premain-class: Ref' ' used ' 'Can-Redefine-Classes: TRUE' 'Can-Retransform-Classes: true' 'Boot-Class-Path: missing.jar a|b.jar' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest
"$JAVA_HOME/bin/jar" cf plain.jar manifest
