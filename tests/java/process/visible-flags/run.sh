# Options of `java` that change what a program sees, and not only how fast it runs.
#: modes tiered
try() { echo "== $1"; $VM "$1" -cp "$BUILT" Visible "$2"; }
try -XX:MaxJavaStackTraceDepth=1000000 depth
try -XX:MaxJavaStackTraceDepth=20 depth
try -XX:-StackTraceInThrowable depth
try -XX:AutoBoxCacheMax=20000 boxes
try -XX:SoftRefLRUPolicyMSPerMB=0 soft
