"$JAVA_HOME/bin/javac" -g -d . "$CASE/Subject.java"
"$SHARED/jni-library.sh" probe
