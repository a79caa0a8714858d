# Child processes get SIGPIPE's default action, and SIGTERM stops a VM whose parent had it blocked.
#: modes tiered
env --default-signal=PIPE $VM -Xmx64m -cp "$BUILT" Signals pipeline
env --block-signal=TERM $VM -Xmx64m -cp "$BUILT" Signals blocked
echo "status $?"
