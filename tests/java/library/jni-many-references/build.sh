"$JAVA_HOME/bin/javac" -d . "$CASE/Many.java"
"$SHARED/jni-library.sh" many
