# Compile commands are confirmed in java's words, and obeyed whatever code an earlier run has saved.
#: jdks 11 17 25
#: modes tiered
try() { echo "== $*"; $VM -Xmx32m -Xbatch -XX:-TieredCompilation "$@" -cp "$BUILT" Work; }
try
try -XX:CompileCommand=dontinline,Work::read
try -XX:CompileCommand=quiet '-XX:CompileCommand=exclude,*ork.lo*'
try '-XX:CompileCommand=compileonly,Work.read(LWork;)I'
printf '%s\n' '# A comment' '' 'inline java/lang/String indexOf' quiet 'dontinline Work.r*' > 'my commands'
try '-XX:CompileCommandFile=my commands'
