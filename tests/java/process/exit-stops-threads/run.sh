# Daemon threads stand still once the VM exits, so none is in a native library when its destructors run.
#: modes tiered
for ending in return exit; do
  $VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Poller $ending 2> /dev/null
  echo "$ending: status $?"
done
