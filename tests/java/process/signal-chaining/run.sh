# Signal chaining: a SIGSEGV handler that was there before the VM still gets its faults, as does a later one under libjsig.
#: modes tiered
#: jdks 11 17 21 25
INSTALL_EARLY=1 LD_PRELOAD=$BUILT/libguard.so $VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Chained early 2> /dev/null
echo "status $?"
LD_PRELOAD=$JAVA_HOME/lib/libjsig.so $VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Chained late
