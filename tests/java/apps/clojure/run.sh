# Clojure starts (thousands of small classes), compiles a script, and runs persistent collections, laziness, STM and agents.
#: jdks 17
#: packages libclojure-java
#: timeout 300
#: modes tiered
#: on-request
J=/usr/share/java
$VM -cp $J/clojure.jar:$J/spec.alpha.jar:$J/core.specs.alpha.jar clojure.main "$CASE/routes.clj"
