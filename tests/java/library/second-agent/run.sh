# A class that one agent's transformer loads is still offered to the other agent.
#: modes tiered
$VM -javaagent:"$BUILT/agent.jar=watcher" -javaagent:"$BUILT/agent.jar=loader" -cp "$BUILT" Watcher
