// Linkage errors name the parent of each custom loader, and say why two classes are not nestmates.
//: jdks 11 17 21 25
//: modes tiered
import static helpers.ClassFiles.bytesOf;
import java.lang.reflect.InvocationTargetException;
import java.util.*;

public class LinkageMessages {
    public static class Part {}

    public interface Source { Part get(); }

    public static class Supplier implements Source {
        public Part get() { return new Part(); }
    }

    public static class Keeper {
        private static int secret = 7;
    }

    public static class Reader {
        public static int read() { return Keeper.secret; }
    }

    /** Defines the named classes itself, and leaves the rest to its parent. */
    static class Own extends ClassLoader {
        final List<String> names;

        Own(String... names) {
            super("own", LinkageMessages.class.getClassLoader());
            this.names = Arrays.asList(names);
        }

        Class<?> define(String name) {
            byte[] bytes = bytesOf(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> known = findLoadedClass(name);
            return known != null ? known : names.contains(name) ? define(name) : super.loadClass(name, resolve);
        }
    }

    interface Trial { void run() throws Throwable; }

    static void show(String title, Trial trial) {
        try {
            trial.run();
            System.out.println(title + ": no error");
        } catch (Throwable thrown) {
            Throwable error = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            System.out.println(title + ": " + error.toString().replaceAll("@[0-9a-f]+", "@id"));
        }
    }

    public static void main(String[] args) {
        String part = Part.class.getName(), supplier = "LinkageMessages$Supplier";
        String keeper = "LinkageMessages$Keeper", reader = "LinkageMessages$Reader";
        show("defined twice", () -> {
            Own loader = new Own();
            loader.define(part);
            loader.define(part);
        });
        show("interface method with another Part", () -> {
            Own loader = new Own(part, supplier);
            loader.loadClass(part);
            loader.loadClass(supplier).getConstructor().newInstance();
        });
        show("nest host in another loader", () -> new Own(keeper, reader).loadClass(reader).getMethod("read").invoke(null));
    }
}
