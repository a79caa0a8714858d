# Groovy compiles a script with closures, traits, builders and metaclass changes, from its own start script.
#: jdks 17
#: packages groovy
#: timeout 300
#: modes tiered
#: on-request
#: home
groovy "$CASE/library.groovy"
