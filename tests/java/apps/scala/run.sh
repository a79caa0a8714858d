# The Scala compiler, from its own start script, and then the program that it made.
#: jdks 17
#: packages scala
#: timeout 300
#: modes tiered
#: on-request
#: home
set -eo pipefail
scalac -nobootcp -usejavacp -d . "$CASE/Calculator.scala"
cat Calculator*.class | sha256sum
java -cp /usr/share/java/scala-library.jar:. Calculator
