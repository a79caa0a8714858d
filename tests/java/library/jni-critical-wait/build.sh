"$JAVA_HOME/bin/javac" -d . "$CASE/CriticalWait.java"
"$SHARED/jni-library.sh" critical
