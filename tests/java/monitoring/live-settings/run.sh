# An operator changes flags, starts and stops the JMX agent, turns a log on and reads the counters of jstat, all while a service runs.
#: jdks 17
#: modes tiered
"$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 @"$BUILT/exports" --add-modules jdk.jcmd --add-opens jdk.jcmd/sun.tools.jstat.resources=ALL-UNNAMED -cp "$BUILT" Operator $VM
