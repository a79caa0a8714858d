#!/bin/sh
# jni-library.sh NAME: compiles the test's NAME.c into libNAME.so.
exec gcc -O1 -Wall -shared -fPIC -pthread -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o "lib$1.so" "$CASE/$1.c" -lm
