import java.io.*;
import java.lang.instrument.Instrumentation;
import java.util.*;

public class Lister extends ClassLoader {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    /** An empty class. */
    void define(String name, String parent) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0xCAFEBABE);
            out.writeInt(52);
            out.writeShort(5);
            String[] names = {name, parent};
            for (int i = 0; i < names.length; i++) {
                out.writeByte(1);
                out.writeUTF(names[i]);
                out.writeByte(7);
                out.writeShort(2 * i + 1);
            }
            for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
            defineClass(name, bytes.toByteArray(), 0, bytes.size());
        } catch (IOException | LinkageError e) {
            System.out.println(name + ": " + e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        Lister loader = new Lister();
        loader.define("Twice", "java/lang/Object");
        loader.define("Twice", "java/lang/Object");
        loader.define("Refused", "java/lang/AbstractStringBuilder");
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (type.getClassLoader() == loader) System.out.println("listed " + type.getName());
        }
        Thread definer = new Thread(() -> {
            for (int i = 0; i < 2000; i++) loader.define("Class" + i, "java/lang/Object");
        });
        definer.start();
        boolean whole = true;
        while (definer.isAlive()) whole &= !Arrays.asList(instrumentation.getAllLoadedClasses()).contains(null);
        System.out.println("each has its mirror: " + whole);
    }
}
