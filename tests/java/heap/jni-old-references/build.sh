"$JAVA_HOME/bin/javac" -d . "$CASE/Globals.java"
"$SHARED/jni-library.sh" globals
