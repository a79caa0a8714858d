# -Dcom.sun.management.jmxremote.port starts the JMX server, here on loopback, and a client reads the platform beans through it.
#: jdks 17
#: modes tiered
"$JAVA_HOME/bin/java" -Xmx64m -cp "$BUILT" Monitor $VM
