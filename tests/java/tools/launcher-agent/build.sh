mkdir -p classes/wrapped
"$JAVA_HOME/bin/javac" -d classes "$CASE"/*.java
"$JAVA_HOME/bin/javac" -d classes/wrapped "$CASE/wrapped/Sensor.java"
printf '%s\n' 'Launcher-Agent-Class: Agent' 'Can-Retransform-Classes: true' 'Can-Set-Native-Method-Prefix: true' > manifest
"$JAVA_HOME/bin/jar" cfme app.jar manifest App -C classes .
echo 'Launcher-Agent-Class: Absent' > manifest
"$JAVA_HOME/bin/jar" cfme missing.jar manifest App -C classes .
"$SHARED/jni-library.sh" sensor
