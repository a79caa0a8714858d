"$JAVA_HOME/bin/javac" -d . "$CASE/Work.java"
