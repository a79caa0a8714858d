# Native code that deletes each local reference after taking the next holds two at a time, however long it goes on.
#: modes tiered
$VM -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" ListWalk
