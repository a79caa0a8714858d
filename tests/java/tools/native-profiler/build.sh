"$JAVA_HOME/bin/javac" -g -d . "$CASE/Work.java"
"$SHARED/jni-library.sh" profile
