# JVMTI's rarer functions and events, and the codes of its errors.
#: modes tiered xcomp
$VM -Xmx64m "-agentpath:$BUILT/libprobe.so" -cp "$BUILT" Subject
