# One JDBC workload on Derby, which compiles queries to classes, and on SQLite, whose JNI code calls back into Java.
#: jdks 17
#: packages libderby-java libxerial-sqlite-jdbc-java
#: timeout 300
#: modes tiered
#: on-request
for url in 'jdbc:derby:shop;create=true' jdbc:sqlite:shop.db; do
  $VM -cp "/usr/share/java/derby.jar:/usr/share/java/sqlite-jdbc.jar:$BUILT" Orders "$url"
done
