# The library's internal ConstantPool answers every query.
#: modes tiered
opens=()
if [ -f "$JAVA_HOME/lib/modules" ]; then
    opens=(--add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/jdk.internal.reflect=ALL-UNNAMED)
fi
$VM "${opens[@]}" -cp "$BUILT" Pool
