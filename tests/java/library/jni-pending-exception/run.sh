# C code reports a failed callback with FindClass and ThrowNew without clearing the first exception, which java tolerates.
#: modes tiered
for state in fresh loaded; do $VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Pending $state; done
