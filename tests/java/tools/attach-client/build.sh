"$JAVA_HOME/bin/javac" -cp "$JAVA_HOME/lib/tools.jar" -d . "$CASE"/*.java
