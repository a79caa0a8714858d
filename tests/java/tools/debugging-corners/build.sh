"$JAVA_HOME/bin/javac" -g -cp "$JAVA_HOME/lib/tools.jar" -sourcepath "$SHARED" -d . "$CASE"/*.java
