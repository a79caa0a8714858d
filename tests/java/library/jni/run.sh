# A C library uses most of the JNI function table, across collections and from a thread of its own.
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Jni
