# Each JDK's launchers find the VM of the home that they lie in, though they look for it in different ways.
#: modes tiered
#: home
vm_of() { "$@" 2>&1 | sed -n 's/^ *java.vm.name = //p'; }
[[ $(vm_of jar -J-XshowSettings:properties -J-version) == "$(vm_of $VM -XshowSettings:properties -version)" ]] && echo 'the same VM'
jar cf witness.jar -C "$BUILT" Witness.class
java -cp witness.jar Witness
# A signal ends a tool that still waits for its debugger.
javac -J-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0 -version > output 2>&1 &
until grep -qs Listening output || ! kill -0 $!; do sleep 0.02; done
kill $!
wait $!
echo "status $?"
