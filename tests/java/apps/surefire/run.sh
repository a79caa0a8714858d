# Maven's Surefire forks a VM, in which Mockito attaches its agent, and mocks a final class that is hot.
#: jdks 17
#: packages maven libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java libmockito-java junit4
#: timeout 300
#: modes tiered
#: on-request
#: untimed
#: home
set -eo pipefail
goal() {
  local version
  version=$(find "/usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin" -name '[0-9]*.[0-9]*' -type d -printf '%f\n' | head -1)
  echo "org.apache.maven.plugins:maven-$1-plugin:$version:$2"
}
cp -r "$CASE/pom.xml" "$CASE/src" .
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
mvn -o -B -Dmaven.repo.local=/usr/share/maven-repo "-Dexpected.vm=$name" "$(goal resources testResources)" \
  "$(goal compiler compile)" "$(goal compiler testCompile)" "$(goal surefire test)" > log || { cat log; exit 1; }
grep -E 'Tests run:.*[0-9]$|BUILD' log
