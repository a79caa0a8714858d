"$JAVA_HOME/bin/javac" -d . "$CASE/Many.java"
gcc -O1 -Wall -shared -fPIC -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libmany.so "$CASE/many.c"
