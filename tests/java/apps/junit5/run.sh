# JUnit 5's console launcher finds and runs tests: annotations, reflection, timeouts, and the stack frames of failures.
#: jdks 17
#: packages junit5
#: timeout 300
#: modes tiered
#: on-request
$VM -ea -cp "$BUILT/*" org.junit.platform.console.ConsoleLauncher -cp "$BUILT/classes" --scan-classpath "$BUILT/classes" \
  --disable-banner --disable-ansi-colors --details=summary --reports-dir reports > log
echo "status $?"
grep -E '^ *(\[|JUnit Jupiter:|=> )|RangesTest\.java' log
grep -o '<testcase name="[^"]*" classname="[^"]*"' reports/TEST-junit-jupiter.xml | sort | sha256sum
