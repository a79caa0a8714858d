"$JAVA_HOME/bin/javac" -d . -sourcepath "$SHARED" "$CASE/Transforms.java"
