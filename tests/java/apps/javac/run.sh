# javac compiles java.time and java.util.regex from the JDK's own sources.
#: jdks 17
#: packages openjdk-17-source
#: timeout 300
#: modes tiered
#: on-request
set -eo pipefail
$VM -m jdk.compiler/com.sun.tools.javac.Main -g -nowarn -Xlint:none -proc:none -XDignore.symbol.file \
  --patch-module "java.base=$BUILT/java.base" -d out "@$BUILT/sources"
cd out
for package in java/time java/util/regex; do
  echo "$package $(find $package -name '*.class' | wc -l) $(find $package -name '*.class' | sort | xargs cat | sha256sum)"
done
