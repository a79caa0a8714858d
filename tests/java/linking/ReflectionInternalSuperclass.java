// An application class may not extend the package-private classes that implement reflection.
//: jdks 17 21 25
//: modes tiered
import java.io.*;

public class ReflectionInternalSuperclass extends ClassLoader {
    /** An empty class named Child. */
    static byte[] child(String parent) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(52);
        out.writeShort(5);
        String[] names = {"Child", parent};
        for (int i = 0; i < names.length; i++) {
            out.writeByte(1);
            out.writeUTF(names[i]);
            out.writeByte(7);
            out.writeShort(2 * i + 1);
        }
        for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws IOException {
        for (String parent : new String[] {"java/lang/Object", "jdk/internal/reflect/UnsafeFieldAccessorImpl",
                "jdk/internal/reflect/MethodAccessorImpl", "jdk/internal/reflect/MagicAccessorImpl", "java/util/ImmutableCollections"}) {
            byte[] bytes = child(parent);
            try {
                new ReflectionInternalSuperclass().defineClass("Child", bytes, 0, bytes.length);
                System.out.println(parent + ": defined");
            } catch (LinkageError e) {
                System.out.println(parent + ": " + e.toString().replaceAll("@[0-9a-f]+", "@id"));
            }
        }
    }
}
