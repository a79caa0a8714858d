"$JAVA_HOME/bin/javac" -nowarn -proc:none -cp /usr/share/java/zookeeper.jar -d . "$CASE/Ledger.java"
