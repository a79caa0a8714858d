# Gradle's daemon, which runs under an agent, builds twice and forks a VM for the tests.
#: jdks 17
#: packages junit4
#: timeout 600
#: modes tiered
#: on-request
#: untimed
#: home
set -eo pipefail
cp -r "$CASE/project/." .
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
export GRADLE_USER_HOME=$PWD/gradle-home
gradle() { "$BUILT/gradle/bin/gradle" --offline --quiet "-PexpectedVm=$name" "$@"; }
trap 'gradle --stop' EXIT
gradle test witness
grep -o 'tests="[0-9]*" skipped="[0-9]*" failures="[0-9]*"' build/test-results/test/*.xml
mv daemon.pid first.pid
sed -i 's/item % 7/item % 5/' src/main/java/Till.java
gradle test witness 2> /dev/null || echo 'the changed class fails its test'
gradle witness
cmp daemon.pid first.pid && echo 'one daemon did all'
