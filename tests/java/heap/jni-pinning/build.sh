"$JAVA_HOME/bin/javac" -d . "$CASE/Pinning.java"
"$SHARED/jni-library.sh" pinning
