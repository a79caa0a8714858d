package helpers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.*;

/** Class files as bytes, for tests that define classes themselves. */
public final class ClassFiles {
    /** The file of a class on the class path. The class is not loaded. */
    public static byte[] bytesOf(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            byte[] buffer = new byte[4096];
            for (int n; (n = in.read(buffer)) > 0; ) out.write(buffer, 0, n);
            return out.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Replaces a text wherever it occurs. The file stays well formed only if both texts have the same length. */
    public static byte[] rename(byte[] bytes, String from, String to) {
        return new String(bytes, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    }

    /** A public class without members. The names have slashes. */
    public static byte[] emptyClass(String name, String parent) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0xCAFEBABE);
            out.writeInt(52);
            // The pool holds each name as a Utf8, followed by its Class.
            out.writeShort(5);
            String[] names = {name, parent};
            for (int i = 0; i < names.length; i++) {
                out.writeByte(1);
                out.writeUTF(names[i]);
                out.writeByte(7);
                out.writeShort(2 * i + 1);
            }
            // Flags, this class, its parent, and the counts of interfaces, fields, methods and attributes.
            for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
