for jar in /usr/share/java/{tomcat10-embed-core,tomcat10-annotations-api}.jar; do
  ln -s "$(realpath -e "$jar")" .
done
"$JAVA_HOME/bin/keytool" -genkeypair -keyalg RSA -dname CN=test -ext san=ip:127.0.0.1 -validity 3650 -keystore keys.p12 -storepass changeit
"$JAVA_HOME/bin/keytool" -exportcert -file own.crt -keystore keys.p12 -storepass changeit
"$JAVA_HOME/bin/keytool" -importcert -noprompt -alias trusted -file own.crt -keystore keys.p12 -storepass changeit
"$JAVA_HOME/bin/javac" -encoding UTF-8 -cp '*' -d classes -sourcepath "$SHARED" "$CASE/Requests.java"
