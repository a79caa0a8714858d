# The VM raises the soft limit on open files to the hard one, as servers under the usual 1024 rely on; -XX:-MaxFDLimit leaves it.
#: modes tiered
ulimit -S -n 1024
$VM -Xmx64m -cp "$BUILT" Files
$VM -Xmx64m -XX:-MaxFDLimit -cp "$BUILT" Files
