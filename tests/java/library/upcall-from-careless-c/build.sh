"$JAVA_HOME/bin/javac" -d . "$CASE/Upcalls.java"
"$SHARED/jni-library.sh" upcalls
