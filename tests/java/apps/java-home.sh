# shellcheck shell=bash
# Makes JAVA_HOME and PATH lead to the VM under test, for programs that have start scripts of their own.
mkdir -p home/bin
printf '#!/bin/sh\nJAVA_HOME=%q exec %s "$@"\n' "$JAVA_HOME" "$VM" > home/bin/java
chmod +x home/bin/java
ln -s "$JAVA_HOME/lib" "$JAVA_HOME/release" home/
export JAVA_HOME=$PWD/home PATH=$PWD/home/bin:$PATH HOME=$PWD
