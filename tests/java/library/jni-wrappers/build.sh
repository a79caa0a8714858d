set -e
"$JAVA_HOME/bin/javac" -d . "$CASE/Wrappers.java"
"$SHARED/jni-library.sh" wrapped
