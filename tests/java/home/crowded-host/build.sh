"$JAVA_HOME/bin/javac" -d . "$CASE/Guest.java"
gcc -O1 -Wall -no-pie -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o host "$CASE/host.c" -ldl
