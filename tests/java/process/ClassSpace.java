// Under a limit, dead classes are unloaded before an error is thrown, and loading goes on once a leak is dropped.
// Later JDKs round the limit up to 16 MB, which takes long to fill.
//: jdks 8 11
//: modes tiered
//: options -Xmx256m -XX:CompressedClassSpaceSize=2m
import static helpers.ClassFiles.bytesOf;
import helpers.Definer;
import java.lang.ref.SoftReference;
import java.util.*;

public class ClassSpace {
    public static class Plugin {}

    public static void main(String[] args) throws Exception {
        byte[] bytes = bytesOf("ClassSpace$Plugin");
        List<Object> kept = new ArrayList<>();
        try {
            for (int i = 0; i < 100_000; i++) kept.add(new Definer().define(bytes));
        } catch (OutOfMemoryError e) {
            kept.clear();
            System.out.println(e.getMessage());
        }
        for (int i = 0; i < 8_000; i++) kept.add(new SoftReference<>(new Definer().define(bytes)));
        System.out.println("softly held classes make room");
    }
}
