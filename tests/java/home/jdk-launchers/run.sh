# Each JDK's launchers find the VM of the home that they lie in, though they look for it in different ways.
#: modes tiered
#: home
vm_of() { "$@" 2>&1 | sed -n 's/^ *java.vm.name = //p'; }
[[ $(vm_of jar -J-XshowSettings:properties -J-version) == "$(vm_of $VM -XshowSettings:properties -version)" ]] && echo 'the same VM'
jar cf witness.jar -C "$BUILT" Witness.class
java -cp witness.jar Witness
