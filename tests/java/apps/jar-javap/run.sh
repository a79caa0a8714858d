# Short-lived JDK tools: jar packs, updates, lists and unpacks two modules' classes; javap and jdeps read them.
#: jdks 17
#: timeout 300
#: modes tiered
set -eo pipefail
jar() { $VM -m jdk.jartool/sun.tools.jar.Main "$@"; }
jar --create --file all.jar --no-manifest -C "$BUILT/jdk.compiler" .
jar --update --file all.jar -C "$BUILT/java.net.http" .
jar --list --file all.jar | sort > entries
echo "entries $(wc -l < entries) $(sha256sum < entries)"
mkdir unpacked
(cd unpacked && jar --extract --file ../all.jar && echo "contents $(find . -type f | sort | xargs cat | sha256sum)")

mapfile -t classes < <(find unpacked/com/sun/tools/javac/parser -name '*.class' | sort)
$VM -m jdk.jdeps/com.sun.tools.javap.Main -v -p "${classes[@]}" | grep -v -e '^Classfile ' -e '^  Last modified' > listing
echo "javap ${#classes[@]} classes, $(wc -l < listing) lines $(sha256sum < listing)"

$VM -m jdk.jdeps/com.sun.tools.jdeps.Main -verbose:package -e 'java\.(util|nio|net).*' unpacked/jdk | grep -e '->' | sort > edges
echo "jdeps $(wc -l < edges) edges $(sha256sum < edges)"
