# Embedded Tomcat on loopback: two webapps with a class of the same name, JSP compilation, sessions, JMX, undeploy and class unloading.
#: jdks 17
#: packages libtomcat10-embed-java libtomcat10-java libeclipse-jdt-core-java
#: timeout 300
#: modes tiered
#: on-request
$VM --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
  --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED \
  --add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED -cp "$BUILT/*:$BUILT/classes" Host "$BUILT/red" "$BUILT/blue.war"
