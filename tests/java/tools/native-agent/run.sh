# A JVMTI agent in C, as monitoring tools are: its life cycle, a rewritten class, class, thread and exception events, and a late load.
#: jdks 17 21 25
#: modes tiered
echo '> -agentpath'
$VM -Xmx64m "-agentpath:$BUILT/libwatch.so=level=2,quiet" -cp "$BUILT" App
echo "status $?"
echo '> -agentlib, from JAVA_TOOL_OPTIONS'
LD_LIBRARY_PATH=$BUILT JAVA_TOOL_OPTIONS=-agentlib:watch $VM -Xmx64m -cp "$BUILT" App exit
echo "status $?"
echo '> loaded into the running VM'
$VM -Xmx64m -Djdk.attach.allowAttachSelf=true -cp "$BUILT" App attach "$BUILT/libwatch.so"
echo '> an agent that refuses, and one that is missing'
for agent in "$BUILT/libwatch.so=refuse" "$BUILT/libabsent.so"; do
  $VM -Xmx64m "-agentpath:$agent" -cp "$BUILT" App > output 2>&1
  echo "status $?, main ran $(grep -c '^main' output), names the library $(grep -m 1 -cE 'lib(watch|absent)\.so' output)"
done
