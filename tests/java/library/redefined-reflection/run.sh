# After a redefinition, reflection shows the new class file, and each frame has the lines of the code that it runs.
#: modes tiered
$VM -javaagent:"$BUILT/agent.jar" -cp "$BUILT/first" Looker "$BUILT"
