import static helpers.ClassFiles.emptyClass;
import java.lang.instrument.Instrumentation;
import java.util.*;

public class Lister extends ClassLoader {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    /** An empty class. */
    void define(String name, String parent) {
        byte[] bytes = emptyClass(name, parent);
        try {
            defineClass(name, bytes, 0, bytes.length);
        } catch (LinkageError e) {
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
