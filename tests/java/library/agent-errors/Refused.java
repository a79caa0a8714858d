import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.*;
import java.nio.file.*;

public class Refused {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        if ("fail".equals(options)) {
            new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start();
            throw new IllegalStateException("the agent cannot start");
        }
        System.out.println("options " + (options == null ? null : java.util.Arrays.toString(options.chars().toArray())));
    }

    public static class StaticAppender extends ClassLoader {
        public StaticAppender(ClassLoader parent) { super(parent); }
        static void appendToClassPathForInstrumentation(String path) {}
    }

    static class Target {
        static int count;
        static int answer() { return 0x7654; }
    }

    static void attempt(String what, Class<?> type, String from, String to) {
        try {
            String file = new String(Files.readAllBytes(Paths.get(Target.class.getResource("Refused$Target.class").toURI())), ISO_8859_1);
            instrumentation.redefineClasses(new ClassDefinition(type, (from == null ? to : file.replace(from, to)).getBytes(ISO_8859_1)));
            System.out.println(what + ": accepted");
        } catch (Throwable e) {
            // A renamed method is both. Which of the two `java` meets first varies with its build.
            System.out.println(what + ": " + e.toString().replaceAll("(add|delete) a method", "add or delete a method"));
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("on the class path: " + System.getProperty("java.class.path").contains("agent.jar"));
        if (args.length == 0) return;
        attempt("empty", Target.class, null, "");
        attempt("magic", Target.class, "\u00ca\u00fe", "no");
        attempt("version", Target.class, "\u00ba\u00be\0\0\0", "\u00ba\u00be\0\0\1");
        attempt("name", Target.class, "$Target", "$Tarjet");
        attempt("code", Target.class, "\u0076\u0054\u00ac", "\u0076\u0054\u00b0");
        attempt("field", Target.class, "count", "COUNT");
        attempt("method", Target.class, "answer", "ANSWER");
        attempt("superclass", Target.class, "lang/Object", "lang/Number");
        attempt("array", int[].class, "", "");
        attempt("primitive", int.class, "", "");
        for (Class<?>[] classes : new Class<?>[][] {{null}, {int[].class}, null}) {
            try {
                instrumentation.retransformClasses(classes);
            } catch (Throwable e) {
                System.out.println("retransform: " + (e instanceof NullPointerException ? e.getClass() : e));
            }
        }
        try {
            System.out.println("continuation: " + instrumentation.isModifiableClass(Class.forName("jdk.internal.vm.Continuation")));
        } catch (ClassNotFoundException e) {
            System.out.println("no continuations");
        }
        System.out.println(Target.answer());

        // Only later JDKs verify what an agent makes of the library. The method is never called.
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, java.security.ProtectionDomain domain, byte[] bytes) {
                return old == null ? null : new String(bytes, ISO_8859_1).replace("\u007c\u0080\u00ac", "\u007c\u0080\u00b0").getBytes(ISO_8859_1);
            }
        }, true);
        try {
            instrumentation.retransformClasses(Integer.class);
            System.out.println("library: accepted");
        } catch (VerifyError e) {
            System.out.println("library: " + e);
        }
    }
}
