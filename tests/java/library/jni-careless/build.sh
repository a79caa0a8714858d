"$JAVA_HOME/bin/javac" -d . "$CASE/Careless.java"
"$SHARED/jni-library.sh" careless
