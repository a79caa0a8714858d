"$JAVA_HOME/bin/javac" -d . "$CASE/Ending.java"
"$SHARED/jni-library.sh" ending
