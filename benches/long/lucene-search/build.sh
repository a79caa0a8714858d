ln -s /usr/share/java/lucene-{core,analyzers-common}-8*.jar .
"$JAVA_HOME/bin/javac" -cp '*' -d classes -sourcepath "$SHARED" "$CASE/Catalogue.java"
