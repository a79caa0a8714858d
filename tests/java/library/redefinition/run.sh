# An agent redefines and retransforms a class that is running, and is refused changes of its shape.
# Before JDK 21, `java` retransforms from stale bytes after a redefinition.
#: jdks 21 25
$VM -javaagent:"$BUILT/agent.jar" -cp "$BUILT" Swap
