"$JAVA_HOME/bin/javac" -d . "$CASE"/*.java
for name in mode fast; do gcc -O1 -shared -fPIC -pthread -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o lib$name.so "$CASE/$name.c" -lm; done
