# Under a Latin-1 locale, an agent gets its options and adds a jar to the boot class path, both with an umlaut.
#: modes tiered
cp "$BUILT/boot.jar" $'\xfc.jar'
LOCPATH=$BUILT/locales LC_ALL=de_DE.ISO-8859-1 $VM -javaagent:"$BUILT/agent.jar="$'\xfc' -cp "$BUILT" Appender
