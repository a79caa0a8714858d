"$JAVA_HOME/bin/javac" -d . "$CASE/Deployed.java"
