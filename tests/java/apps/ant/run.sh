# An Ant build: filtered copy, in-process javac and java (whose exit it traps), a custom task, jar, bzip2, XSLT and a child process.
#: jdks 17
#: packages ant openjdk-17-source
#: timeout 300
#: modes tiered
#: on-request
set -eo pipefail
cp "$CASE"/{build.xml,report.xsl,*.java} .
$VM --add-exports jdk.httpserver/sun.net.httpserver=ALL-UNNAMED -Dant.home=/usr/share/ant \
  -cp /usr/share/ant/lib/ant-launcher.jar org.apache.tools.ant.launch.Launcher -nouserlib -Dsources="$BUILT/jdk.httpserver" |
  grep -v '^Total time' | sed "s|$(pwd -P)|.|g"
