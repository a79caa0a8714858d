ln -s /usr/share/java/{netty-{common,buffer,transport,codec,resolver},jctools-core}.jar .
"$JAVA_HOME/bin/javac" -cp './*' -d . "$CASE/Echo.java"
