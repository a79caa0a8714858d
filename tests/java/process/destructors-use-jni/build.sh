"$JAVA_HOME/bin/javac" -d . "$CASE/Ending.java"
gcc -O1 -shared -fPIC -pthread -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libending.so "$CASE/ending.c"
