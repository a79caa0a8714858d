# Generated object-oriented programs, each compiled as soon as it is hot. `make test-generated` runs many more.
#: jdks 17 25
#: stress 20000
#: timeout 120
#: compiled Seed29.first Seed29.second
$VM -Xbatch -cp "$BUILT" Generated 0 30
