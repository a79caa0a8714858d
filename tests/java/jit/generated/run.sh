# Generated programs, each compiled as soon as it is hot. `make test-generated` runs many more.
#: jdks 11 17 25
#: stress 20000
#: timeout 120
#: compiled Seed39.m1
$VM -Xbatch -cp "$BUILT" Generated 0 40
