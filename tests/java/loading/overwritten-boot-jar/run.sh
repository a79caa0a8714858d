# A jar on the boot class path is overwritten under a running program, which loses only the classes that it has not loaded.
#: jdks 11 17 21 25
#: modes tiered
"$JAVA_HOME/bin/jar" cf0 boot.jar -C "$BUILT" 'Deployed$Early.class' -C "$BUILT" 'Deployed$Late.class'
$VM -Xbootclasspath/a:boot.jar -cp "$BUILT" Deployed
