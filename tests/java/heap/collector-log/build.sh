"$JAVA_HOME/bin/javac" -d . "$CASE/Cycles.java"
