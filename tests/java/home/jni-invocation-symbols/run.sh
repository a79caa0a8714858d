# A library that is bound at once and names JNI_CreateJavaVM loads, and one that opens libjvm.so by its path finds the running VM.
#: modes tiered
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Finder
