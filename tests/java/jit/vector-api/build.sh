calls=
below=$("$JAVA_HOME/bin/javap" --module jdk.incubator.vector jdk.incubator.vector.VectorOperators | grep -ow 'ULT\|UNSIGNED_LT')
for row in byte:Byte:Byte:floating short:Short:Short:floating int:Int:Integer:floating long:Long:Long:floating float:Float:Float:whole double:Double:Double:whole; do
  IFS=: read -r type name box other <<< "$row"
  sed "/\/\/ $other\$/d; s/@type@/$type/g; s/@Type@/$name/g; s/@Box@/$box/g; s/@below@/$below/" "$CASE/Lanes.template" > "${name}Lanes.java"
  calls="$calls ${name}Lanes.run();"
done
echo "public class Lanes { public static void main(String[] args) { $calls } }" > Lanes.java
"$JAVA_HOME/bin/javac" --add-modules jdk.incubator.vector -d . ./*.java
