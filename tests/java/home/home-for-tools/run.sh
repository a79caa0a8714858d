# `rjit home` prints a JAVA_HOME whose java, javac and other tools run on rjit, with their launchers' -J, @file and wildcards.
#: jdks 17
#: modes tiered
#: timeout 120
name=$($VM -Xmx32m -cp "$BUILT" Witness java.vm.name)
# `java` has no such command: its home is the JDK.
home=$($VM home 2> /dev/null) || home=$JAVA_HOME
export JAVA_HOME=$home PATH=$home/bin:$PATH
plain() { sed "s|$name|THIS VM|; s|$(realpath "$home")|THIS HOME|; s|$home|THIS HOME|"; }
java -Xmx32m -cp "$BUILT" Witness java.vm.name java.home | plain

mkdir lib classes
jar -J-Xmx64m --create --file lib/witness.jar -C "$BUILT" Witness.class
echo '/** Greets. */ public class Hello { Witness seen; public static void main(String[] a) { System.out.println("hello"); } }' > Hello.java
echo '-d classes Hello.java' > arguments
echo '> javac'
javac -J-Xmx128m -J-Dwitness.note=passed -cp 'lib/*' -processor Witness @arguments | plain
java -Xmx32m -cp 'classes:lib/*' Hello
echo 'class Broken { int x = ""; }' > Broken.java
javac -J-Xmx128m Broken.java 2> /dev/null
echo "status $?"
echo '> the other tools'
jdeps -J-Xmx128m --print-module-deps lib/witness.jar
javadoc -J-Xmx256m -quiet -Xdoclint:none -cp 'lib/*' -d docs Hello.java 2> /dev/null && grep -c -m 1 'Greets' docs/Hello.html
for tool in jar javap javadoc jdeps jlink jshell keytool jarsigner jcmd jdb; do
  echo "$tool: $("$home/bin/$tool" -J-Xmx64m -J-XshowSettings:properties -J-version 2>&1 | sed -n 's/^ *java.vm.name = //p' | plain)"
done
