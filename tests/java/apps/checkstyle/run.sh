# Checkstyle parses and checks this project's core tests: ANTLR, reflection and regular expressions.
#: jdks 17
#: packages checkstyle
#: timeout 300
#: modes tiered
#: on-request
#: home
cp "$CASE"/../../core/{Arithmetic,Dispatch,Exceptions,Reflection,Switches,Threads}.java .
checkstyle -c /sun_checks.xml ./*.java | sed "s|$(pwd -P)||" > report
wc -l < report
sha256sum < report
