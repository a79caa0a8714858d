"$JAVA_HOME/bin/javac" -d . "$CASE/Careless.java"
gcc -O1 -Wall -shared -fPIC -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libcareless.so "$CASE/careless.c"
