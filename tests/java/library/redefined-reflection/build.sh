for version in first second; do
    mkdir $version
    "$JAVA_HOME/bin/javac" -g -parameters -d $version "$CASE"/*.java "$CASE/$version/Target.java"
done
printf '%s\n' 'Premain-Class: Looker' 'Can-Redefine-Classes: true' > manifest
"$JAVA_HOME/bin/jar" cfm agent.jar manifest
