"$JAVA_HOME/bin/javac" -d . "$CASE/Upcalls.java"
gcc -O1 -Wall -shared -fPIC -pthread -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libupcalls.so "$CASE/upcalls.c" -lm
