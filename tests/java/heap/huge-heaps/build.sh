"$JAVA_HOME/bin/javac" -nowarn -d . "$CASE/HugeHeap.java"
