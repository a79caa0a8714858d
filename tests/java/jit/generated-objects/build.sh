"$JAVA_HOME/bin/javac" -d . "$CASE"/*.java
"$JAVA_HOME/bin/java" Generator 0 30
"$JAVA_HOME/bin/javac" Seeds.java
