"$JAVA_HOME/bin/javac" -cp /usr/share/java/jna.jar:/usr/share/java/bcprov.jar -d . "$CASE/Keys.java"
