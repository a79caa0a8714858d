# An agent is shown no class whose definition is unfinished or was refused.
#: modes tiered
$VM -javaagent:"$BUILT/lister.jar" -cp "$BUILT" Lister
