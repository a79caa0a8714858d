# Jython compiles Python to classes and runs its standard library; file access goes through jnr-posix and its JNI library.
#: jdks 17
#: packages jython
#: timeout 300
#: modes tiered
#: on-request
$VM -Dpython.home=/usr/share/jython -Dpython.cachedir.skip=true -cp /usr/share/java/jython.jar org.python.util.jython -B "$CASE/ledger.py"
