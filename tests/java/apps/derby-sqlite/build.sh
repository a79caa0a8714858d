"$JAVA_HOME/bin/javac" -cp /usr/share/java/sqlite-jdbc.jar -d . "$CASE/Orders.java"
