#!/usr/bin/env bash
# run.sh VM MINUTES: keeps Tomcat under load on the VM, with the two applications of its test, and redeploys them in turn.
# The load comes from the `java` of JAVA_HOME. The server starts on an empty cache.
set -euo pipefail
vm=$(realpath "$1") here=$(realpath "$(dirname "$0")") folder=$(mktemp -d)
finish() {
  [[ $? == 0 || ! -f $folder/run/server.log ]] || tail -n 20 "$folder/run/server.log" >&2
  rm -rf "$folder"
}
trap finish EXIT
cd "$folder"
tomcat=$here/../../tests/java/apps/tomcat
CASE=$tomcat bash -e "$tomcat/build.sh"
"$JAVA_HOME/bin/javac" -encoding UTF-8 -cp '*:classes' -d classes "$here"/*.java
mkdir run
cd run
# Tomcat needs these to clear what would keep an application's loader alive.
opens=(--add-opens={java.base/java.{lang,io,util,util.concurrent},java.rmi/sun.rmi.transport}"=ALL-UNNAMED")
XDG_CACHE_HOME=$folder/cache "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp ../classes Soak "$2" \
  "$vm" -Xmx128m "${opens[@]}" -cp "$folder/*:$folder/classes" Server "$folder/red" "$folder/blue.war"
