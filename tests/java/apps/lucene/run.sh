# Lucene indexes the sources of java.util on two threads, merges, and searches memory-mapped files.
#: jdks 17
#: packages liblucene8-java openjdk-17-source
#: timeout 300
#: modes tiered
#: on-request
$VM -cp "$BUILT/*:$BUILT/classes" Search "$JAVA_HOME/lib/src.zip"
