import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.*;
import java.nio.file.*;
import java.security.ProtectionDomain;

public class Swap {
    static Instrumentation instrumentation;
    static volatile boolean stopped;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static class Target {
        static String version() { return "version-0"; }
        static int leaves(int depth, Object leaf) { return depth == 0 ? leaf.hashCode() : leaves(depth - 1, leaf) + leaves(depth - 1, leaf); }
        static String around(Runnable action) { action.run(); return "frame of " + "version-0".trim() + ", call to " + version(); }
    }

    static byte[] edit(byte[] bytes, String from, String to) { return new String(bytes, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1); }

    static void redefine(String from, String to) {
        try {
            byte[] bytes = Files.readAllBytes(Paths.get(Target.class.getResource("Swap$Target.class").toURI()));
            instrumentation.redefineClasses(new ClassDefinition(Target.class, edit(bytes, from, to)));
        } catch (Throwable e) {
            System.out.println(e.getClass().getName());
        }
    }

    /** These threads have no loop to stop in, so each redefinition finds them entering the method that it replaces. */
    static void duringRecursion() throws InterruptedException {
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> { while (!stopped) if (Target.leaves(12, 1) != 4096) System.out.println("wrong"); });
            threads[i].start();
        }
        for (int i = 0; i < 40; i++) {
            Thread.sleep(5);
            redefine("version-0", "version-" + i % 10);
        }
        stopped = true;
        for (Thread thread : threads) thread.join();
        System.out.println(Target.version());
    }

    public static void main(String[] args) throws Exception {
        // Compiled code that has inlined the method must notice.
        Thread spinner = new Thread(() -> { while (Target.version() == "version-0" && !stopped) {} });
        spinner.start();
        Thread.sleep(200);
        System.out.println(Target.around(() -> redefine("version-0", "version-1")));
        spinner.join();

        ClassFileTransformer upper = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
                return redefined == Target.class ? edit(bytes, "version-", "VERSION-") : null;
            }
        };
        instrumentation.addTransformer(upper, true);
        instrumentation.retransformClasses(Target.class);
        System.out.println(Target.version());
        redefine("version-0", "version-2");
        System.out.println(Target.version());
        instrumentation.removeTransformer(upper);
        instrumentation.retransformClasses(Target.class);
        System.out.println(Target.version());

        redefine("around", "AROUND");
        redefine("\u00ca\u00fe", "no");
        System.out.println(Target.version() + " " + instrumentation.isModifiableClass(String.class) + " " + instrumentation.isModifiableClass(int[].class));
        duringRecursion();
    }
}
