#!/usr/bin/env bash
# debug.sh PROGRAM [ARGUMENT...]: runs the class on $VM with JDWP, and the test's Debugger on the JDK's own java.
# The Debugger gets the port and the arguments. The program's output follows the debugger's.
: > output
# shellcheck disable=SC2086 # $VM is a command with options.
$VM -Xmx128m -agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0 -cp "$BUILT" "$1" > output &
pid=$!
until port=$(sed -n 's/^Listening for transport dt_socket at address: \([0-9]*\)$/\1/p' output); [[ $port ]]; do
  kill -0 $pid 2> /dev/null || { echo 'the program ended without listening'; exit 1; }
  sleep 0.05
done
"$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp "$BUILT:$JAVA_HOME/lib/tools.jar" Debugger "$port" "${@:2}" || kill -9 $pid
wait $pid
echo "status $?"
grep -v '^Listening' output
