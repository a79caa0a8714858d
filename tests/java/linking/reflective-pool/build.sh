"$JAVA_HOME/bin/javac" -nowarn -d . "$CASE/Pool.java"
