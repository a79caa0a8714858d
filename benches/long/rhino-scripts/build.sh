"$JAVA_HOME/bin/javac" -cp /usr/share/java/js.jar -d . -sourcepath "$SHARED" "$CASE/Scripts.java"
