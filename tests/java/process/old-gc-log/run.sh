# JDK 8's collector log has stamps, takes the place of standard output, and rotates by flags of its own.
#: jdks 8
#: modes tiered
$VM -Xmx32m -XX:+UseSerialGC -verbose:gc -Xloggc:gc-%p.log -XX:+PrintGCDateStamps \
  -XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=2 -XX:GCLogFileSize=8k -cp "$BUILT" Churn 120
ls | sed 's/pid[0-9]*/pidN/'
grep -h -m 1 'Full GC' ./*.0 | sed 's/[0-9]\+/N/g; s/N[-+]N: /N+N: /'
