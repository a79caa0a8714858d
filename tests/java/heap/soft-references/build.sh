"$JAVA_HOME/bin/javac" -d . "$CASE/SoftReferences.java"
