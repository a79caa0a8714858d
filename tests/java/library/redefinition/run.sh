# An agent redefines and retransforms a class that is running, and is refused changes of its shape.
#: jdks 11 21 25
$VM -javaagent:"$BUILT/agent.jar" -cp "$BUILT" Swap
