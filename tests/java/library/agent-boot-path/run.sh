# An agent's Boot-Class-Path serves resources as well as classes, and its entries are URL-encoded.
#: modes tiered
$VM -Xmx64m -javaagent:"$BUILT/agent.jar" -cp . Agent
