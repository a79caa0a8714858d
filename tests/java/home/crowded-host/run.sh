# A host that is not position-independent has its C heap anywhere in the first gigabyte. It may also take the VM's messages,
# try again after a refusal, and outlive the VM.
#: jdks 17
#: modes tiered
#: home
host() { "$BUILT/host" "$JAVA_HOME/lib/server/libjvm.so" "-Djava.class.path=$BUILT" "$@"; }
for megabyte in 64 256 600 1024; do host $megabyte; done
host 64 with-a-bad-option
