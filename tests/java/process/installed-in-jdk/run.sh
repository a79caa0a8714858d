# Installed as bin/java of a JDK, the VM runs on that JDK whatever the environment holds, as it must under cron or a service manager.
#: modes tiered
#: jdks 11 17
set -- $VM
mkdir -p jdk/bin empty
cp "$1" jdk/bin/java
ln -s "$JAVA_HOME/lib" "$JAVA_HOME/conf" "$JAVA_HOME/release" jdk/
version() { env -i "$@" jdk/bin/java -Xmx32m -version 2>&1 | awk -F'"' '/ version "/ { found = $2 } END { print found ? found : "does not start" }'; }
echo "JAVA_HOME is this JDK: $(version JAVA_HOME="$PWD/jdk")"
echo "no JAVA_HOME: $(version PATH="$PWD/empty")"
echo "JAVA_HOME is left over from a removed JDK: $(version JAVA_HOME="$PWD/empty")"
