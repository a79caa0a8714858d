// Under a limit, dead classes are unloaded before an error is thrown, and loading goes on once a leak is dropped.
// Later JDKs round the limit up to 16 MB, which takes long to fill.
//: jdks 8
//: modes tiered
//: options -Xmx256m -XX:CompressedClassSpaceSize=2m
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.util.*;

public class ClassSpace {
    public static class Plugin {}

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = new byte[4096];
        try (InputStream in = ClassSpace.class.getResourceAsStream("ClassSpace$Plugin.class")) { bytes = Arrays.copyOf(bytes, in.read(bytes)); }
        List<Object> kept = new ArrayList<>();
        try {
            for (int i = 0; i < 100_000; i++) kept.add(new Loader().define(bytes));
        } catch (OutOfMemoryError e) {
            kept.clear();
            System.out.println(e.getMessage());
        }
        for (int i = 0; i < 8_000; i++) kept.add(new SoftReference<>(new Loader().define(bytes)));
        System.out.println("softly held classes make room");
    }
}
