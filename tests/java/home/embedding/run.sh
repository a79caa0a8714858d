# A C program loads the libjvm.so under java.home, creates a VM, calls it from two threads, and ends it in three ways.
#: modes tiered
{ read -r home; read -r name; } < <($VM -Xmx32m -cp "$BUILT" Guest)
library=$(find -L "$home/lib" -path '*/server/libjvm.so' | head -n 1)
for ending in destroy exit return; do
  echo "> $ending"
  env -u JAVA_HOME "$BUILT/host" "$library" "$BUILT" "$name" $ending
  echo "status $?"
done
echo '> an unknown option'
"$BUILT/host" "$library" "$BUILT" "$name" refuse
