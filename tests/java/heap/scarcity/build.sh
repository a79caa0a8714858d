"$JAVA_HOME/bin/javac" -d . "$CASE/Scarcity.java"
"$SHARED/jni-library.sh" scarcity
