# A jar's Launcher-Agent-Class runs before its main method, only under -jar, and may wrap native methods through a prefix.
#: jdks 17 21 25
#: modes tiered
echo '> -jar'
$VM -Xmx64m -Djava.library.path="$BUILT" -jar "$BUILT/app.jar" first
echo "status $?"
echo '> -cp'
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT/app.jar" App second
echo "status $?"
echo '> the agent throws'
$VM -Xmx64m -Dagent.fails=true -jar "$BUILT/app.jar"
echo "status $?"
echo '> the agent is missing'
$VM -Xmx64m -jar "$BUILT/missing.jar"
echo "status $?"
