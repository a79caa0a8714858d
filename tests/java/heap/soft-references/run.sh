# Unused soft references go as the policy says, and all of them go before an OutOfMemoryError whatever it says.
#: jdks 17 25
#: modes tiered
set -e
$VM -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=0 -cp "$BUILT" SoftReferences unused
$VM -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=1000000 -cp "$BUILT" SoftReferences pressure
