"$JAVA_HOME/bin/javac" -d . "$CASE"/*.java
for name in mode fast; do "$SHARED/jni-library.sh" $name; done
