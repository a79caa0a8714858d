"$JAVA_HOME/bin/javac" -cp /usr/share/java/pdfbox2.jar -d . "$CASE/Render.java"
