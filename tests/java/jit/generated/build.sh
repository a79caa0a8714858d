"$JAVA_HOME/bin/java" "$CASE/Generator.java" 0 40
"$JAVA_HOME/bin/javac" Seeds.java
