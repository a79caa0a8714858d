"$JAVA_HOME/bin/jar" xf "$JAVA_HOME/lib/src.zip" java.base/java/time java.base/java/util/regex
find java.base -name '*.java' | sort | sed "s|^|$BUILT/|" > sources
"$JAVA_HOME/bin/javac" -d classes -sourcepath "$SHARED" "$CASE/Compile.java"
