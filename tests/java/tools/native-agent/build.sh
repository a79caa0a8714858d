"$JAVA_HOME/bin/javac" -g -d . "$CASE/App.java"
"$SHARED/jni-library.sh" watch
