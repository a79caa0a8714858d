# A transformer that returns an empty array, as generated stubs do, leaves the class as it is.
#: modes tiered
$VM -javaagent:"$BUILT/agent.jar" -cp "$BUILT" Emptier
