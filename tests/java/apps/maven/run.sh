# Maven, offline and from its own start script: Guice, class realms, resource filtering and javac.
#: jdks 17
#: packages maven libmaven-compiler-plugin-java libmaven-resources-plugin-java
#: timeout 300
#: modes tiered
#: on-request
#: home
set -eo pipefail
version() { find "/usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin" -name '[0-9]*' -type d -printf '%f\n' | head -1; }
mkdir -p src/main/java src/main/resources
cp "$CASE/pom.xml" .
cp "$CASE"/../../core/{Switches,Dispatch}.java src/main/java
echo 'name=${project.artifactId}' > src/main/resources/about
P=org.apache.maven.plugins
mvn -o -B -q -Dmaven.repo.local=/usr/share/maven-repo "$P:maven-resources-plugin:$(version resources):resources" "$P:maven-compiler-plugin:$(version compiler):compile"
cat target/classes/about
cat target/classes/*.class | sha256sum
