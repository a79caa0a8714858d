# Unloading and finalization can be turned off and hidden frames shown, and scripts can read the final flags.
#: jdks 21 25
#: modes tiered
$VM -cp "$BUILT" Lives
$VM -Xnoclassgc --finalization=disabled -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames -cp "$BUILT" Lives
$VM --finalization=later -cp "$BUILT" Lives 2>&1
$VM -Xmx64m -XX:+PrintFlagsFinal -version 2> /dev/null | awk '$2 ~ /^(MaxHeapSize|UseContainerSupport)$/ { print $2, $3, $4, $6 }'
