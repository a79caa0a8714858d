# Java arithmetic stays IEEE 754 in a callback from C code that has changed the floating-point mode, and on JDK 25 after loading a -ffast-math library.
#: modes tiered
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Floats $(grep -qs 'JAVA_VERSION="25' "$JAVA_HOME/release" && echo fast)
# The same holds in a signal's handler if such a library is preloaded.
LD_PRELOAD="$BUILT/libfast.so" $VM -Xmx64m -cp "$BUILT" Preloaded
