# A jlink runtime's built-in options (--add-options) apply, and one made with --compress=1 (shared strings) starts.
#: modes tiered
#: jdks 11 17
for runtime in options shared; do
  JAVA_HOME=$BUILT/$runtime ${VM/#$JAVA_HOME/$BUILT/$runtime} -cp "$BUILT" Show
done
