# What an agent is refused, and with which error. A jar that is no agent keeps the program from starting.
#: modes tiered
$VM -javaagent:"$BUILT/agent.jar" -cp "$BUILT" Refused all
LC_ALL=C $VM -javaagent:"$BUILT/agent.jar="$'\xc3\xbc=1' -cp "$BUILT" Refused
$VM -javaagent:"$BUILT/agent.jar=" -cp "$BUILT" Refused
ulimit -c 0
$VM -javaagent:"$BUILT/agent.jar=fail" -cp "$BUILT" Refused > log 2>&1 || grep -c 'the agent cannot start' log
# JDK 8's java ignores that its system class loader cannot take the jar.
if [ -e "$JAVA_HOME/lib/modules" ]; then
    $VM '-Djava.system.class.loader=Refused$StaticAppender' -javaagent:"$BUILT/agent.jar" -cp "$BUILT" Refused > log 2>&1 ||
        grep -cE '^options|panicked' log
fi
cp "$BUILT/plain.jar" .
for jar in missing.jar plain.jar; do
    $VM -javaagent:$jar -cp "$BUILT" Refused 2>&1
    echo "status $?"
done
