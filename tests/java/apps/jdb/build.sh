"$JAVA_HOME/bin/javac" -g -d . "$CASE/Basket.java"
