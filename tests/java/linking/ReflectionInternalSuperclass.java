// An application class may not extend the package-private classes that implement reflection.
//: jdks 11 17 21 25
//: modes tiered
import static helpers.ClassFiles.emptyClass;

public class ReflectionInternalSuperclass extends ClassLoader {
    public static void main(String[] args) {
        for (String parent : new String[] {"java/lang/Object", "jdk/internal/reflect/UnsafeFieldAccessorImpl",
                "jdk/internal/reflect/MethodAccessorImpl", "jdk/internal/reflect/MagicAccessorImpl", "java/util/ImmutableCollections"}) {
            byte[] bytes = emptyClass("Child", parent);
            try {
                new ReflectionInternalSuperclass().defineClass("Child", bytes, 0, bytes.length);
                System.out.println(parent + ": defined");
            } catch (LinkageError e) {
                System.out.println(parent + ": " + e.toString().replaceAll("@[0-9a-f]+", "@id"));
            }
        }
    }
}
