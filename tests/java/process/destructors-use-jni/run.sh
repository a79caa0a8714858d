# A C destructor is told that the VM is gone, so it waits for no stopped thread's lock, and it can join its own threads.
#: modes tiered
#: jdks 11 17
for ending in return exit; do
  timeout -s KILL 20 $VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Ending $ending
  echo "$ending: status $?"
done
