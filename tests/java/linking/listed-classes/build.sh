"$JAVA_HOME/bin/javac" -sourcepath "$SHARED" -d . "$CASE/Lister.java"
echo 'Premain-Class: Lister' > manifest
"$JAVA_HOME/bin/jar" cfm lister.jar manifest Lister.class
