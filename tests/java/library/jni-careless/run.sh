# C code breaks rules of JNI that java does not enforce: it calls with an exception pending, and from critical regions.
#: jdks 11 17 21 25
#: modes tiered
# The young space is so large that java, which can hang if it collects here, has no need to.
$VM -Xms256m -Xmn128m -Djava.library.path="$BUILT" -cp "$BUILT" Careless
