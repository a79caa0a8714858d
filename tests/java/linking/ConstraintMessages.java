// The whole text of each violation of a loading constraint.
//: modes tiered
import static helpers.ClassFiles.bytesOf;
import java.lang.invoke.*;
import java.util.*;

public class ConstraintMessages {
    public interface Source { Part get(); }

    public interface Inherited extends Source {}

    public static class Base {
        public static Part[] shared;

        public Part get() { return null; }

        public static void take(Part part) {}
    }

    public static class Between extends Base {}

    public static class Supplier implements Source {
        public Part get() { return null; }
    }

    public static class Heir extends Supplier implements Runnable {
        public void run() {}
    }

    public static class Overrider extends Base {
        @Override public Part get() { return null; }
    }

    public static class FieldUser {
        public FieldUser() { Base.shared = null; }
    }

    public static class MethodUser {
        public MethodUser() { Between.take(null); }
    }

    public static class InterfaceUser {
        public InterfaceUser() { ((Inherited) null).get(); }
    }

    public static class HandleUser {
        public HandleUser() throws Exception { MethodHandles.lookup().findStatic(Base.class, "take", MethodType.methodType(void.class, Part.class)); }
    }

    public static class FieldHandleUser {
        public FieldHandleUser() throws Exception { MethodHandles.lookup().findStaticGetter(Base.class, "shared", Part[].class); }
    }

    /** Defines the named classes itself, and leaves the rest to the application's loader. */
    static class Own extends ClassLoader {
        final List<String> names = new ArrayList<>();

        Own(ClassLoader parent, String... names) {
            super(parent);
            for (String name : names) this.names.add(name.equals("Part") ? name : "ConstraintMessages$" + name);
        }

        Class<?> define(String name) {
            byte[] bytes = bytesOf(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> known = findLoadedClass(name);
            return known != null ? known : names.contains(name) ? define(name) : getSystemClassLoader().loadClass(name);
        }
    }

    interface Trial { void run() throws Throwable; }

    static void show(String title, Trial trial) {
        try {
            trial.run();
            System.out.println(title + ": no error");
        } catch (Throwable thrown) {
            for (Throwable error = thrown; error != null; error = error.getCause()) {
                System.out.println(title + ": " + error.toString().replaceAll("@[0-9a-f]+", "@id"));
            }
        }
    }

    public static void main(String[] args) {
        String part = Part.class.getName();
        for (ClassLoader parent : new ClassLoader[] {null, ClassLoader.getSystemClassLoader(), new Own(null)}) {
            show("defined twice", () -> {
                Own loader = new Own(parent);
                loader.define("ConstraintMessages$Source");
                loader.define("ConstraintMessages$Source");
            });
        }
        show("defined after delegating", () -> {
            Own loader = new Own(null);
            Class.forName(part, false, loader);
            loader.define(part);
        });
        for (String user : "Supplier Heir Overrider FieldUser MethodUser InterfaceUser HandleUser FieldHandleUser".split(" ")) {
            show(user, () -> {
                Own loader = new Own(null, "Part", "Supplier", user);
                loader.loadClass(part);
                loader.loadClass("ConstraintMessages$" + user).getConstructor().newInstance();
            });
        }
        show("public lookups in two loaders", () -> {
            for (Own loader : new Own[] {new Own(null, "Part", "Base"), new Own(null, "Part", "Base")}) {
                MethodType type = MethodType.methodType(void.class, Class.forName(part, false, loader));
                MethodHandles.publicLookup().findStatic(loader.loadClass("ConstraintMessages$Base"), "take", type);
            }
        });
        show("loaded after the constraint", () -> {
            Own loader = new Own(null, "Part", "MethodUser");
            loader.loadClass("ConstraintMessages$MethodUser").getConstructor().newInstance();
            loader.loadClass(part);
        });
    }
}

/** Not nested, since the library asks for its simple name, which another loader's copy could not give. */
class Part {}
