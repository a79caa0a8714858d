# -XshowSettings prints the settings even when no program is named; Flink's start scripts read the Java version that way.
#: modes tiered
$VM -Xmx32m -XshowSettings:properties > out 2>&1
echo "status $?"
echo "version: $(awk '$1 == "java.specification.version" { print $3 }' out)"
