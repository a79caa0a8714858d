# A link that is a JDK's bin/java leads to that JDK, also when it is reached through PATH and another link.
#: jdks 11 17
#: modes tiered
set -- $VM
mkdir -p 'the jdk/bin' path
ln -s "$1" 'the jdk/bin/java'
ln -s "$JAVA_HOME/lib" "$JAVA_HOME/conf" "$JAVA_HOME/release" 'the jdk/'
ln -s '../the jdk/bin/java' path/java
env -i PATH="$PWD/path" JAVA_HOME="$PWD/path" java -version 2>&1 | head -n 1
