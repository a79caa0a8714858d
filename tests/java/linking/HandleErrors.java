// What looking up and calling method handles throws where linkage fails.
//: modes tiered xcomp
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;

public class HandleErrors {
    abstract static class Base {
        abstract int size();
    }

    static class Derived extends Base {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        @Override int size() { return 1; }
    }

    interface Shape {
        MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        int corners();

        default int sides() { return 4; }
    }

    interface Square extends Shape {
        MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    }

    static class Tile implements Square {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        public int corners() { return 4; }
    }

    interface Trial { Object run() throws Throwable; }

    static void show(String title, Trial trial) {
        try {
            System.out.println(title + ": " + trial.run());
        } catch (Throwable thrown) {
            for (Throwable error = thrown; error != null; error = error.getCause()) {
                System.out.println(title + ": " + error.toString().replaceAll("@[0-9a-f]+|\\$Lambda\\S+", "@id"));
            }
        }
    }

    /** Passes any object as the receiver, which the verifier allows for an interface. */
    static Object callOn(MethodHandle handle, Object receiver) throws Throwable {
        return MethodHandles.explicitCastArguments(handle, methodType(Object.class, Object.class)).invokeExact(receiver);
    }

    public static void main(String[] args) {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType count = methodType(int.class);
        show("special abstract", () -> Derived.LOOKUP.findSpecial(Base.class, "size", count, Derived.class).invoke(new Derived()));
        show("unreflected special abstract", () -> Derived.LOOKUP.unreflectSpecial(Base.class.getDeclaredMethod("size"), Derived.class).invoke(new Derived()));
        show("special abstract of an interface", () -> {
            MethodHandle handle = Tile.LOOKUP.findSpecial(Square.class, "corners", count, Tile.class);
            try {
                return handle.invoke(new Tile());
            } catch (AbstractMethodError e) {
                return "abstract when called";
            }
        });
        show("special abstract of its own", () -> Shape.LOOKUP.findSpecial(Shape.class, "corners", count, Shape.class).invoke(new Tile()));
        show("special of an indirect interface", () -> Tile.LOOKUP.findSpecial(Shape.class, "sides", count, Tile.class).invoke(new Tile()));
        show("special default", () -> callOn(Square.LOOKUP.findSpecial(Shape.class, "sides", count, Square.class), new Tile()));
        show("special default on a stranger", () -> callOn(Square.LOOKUP.findSpecial(Shape.class, "sides", count, Square.class), "text"));
        show("special default on a supertype", () -> callOn(Square.LOOKUP.findSpecial(Shape.class, "sides", count, Square.class), (Shape) () -> 3) instanceof Integer);
        show("special default on null", () -> callOn(Square.LOOKUP.findSpecial(Shape.class, "sides", count, Square.class), null));
        show("interface call on a stranger", () -> callOn(lookup.findVirtual(Shape.class, "sides", count), "text"));
        show("inherited interface call on a stranger", () -> callOn(lookup.findVirtual(Square.class, "corners", count), "text"));
        show("Object's method of an interface on a stranger", () -> callOn(lookup.findVirtual(Shape.class, "toString", methodType(String.class)), "text"));
        show("missing virtual", () -> lookup.findVirtual(Tile.class, "gone", count));
        show("missing interface", () -> lookup.findVirtual(Shape.class, "gone", count));
        show("missing static", () -> lookup.findStatic(Tile.class, "gone", count));
        show("missing special", () -> Tile.LOOKUP.findSpecial(Tile.class, "gone", count, Tile.class));
        show("missing constructor", () -> lookup.findConstructor(Tile.class, methodType(void.class, int.class)));
        show("constructor of an interface", () -> lookup.findConstructor(Shape.class, methodType(void.class)));
        show("constructor of an abstract class", () -> lookup.findConstructor(Base.class, methodType(void.class)).invoke());
        show("missing field", () -> lookup.findGetter(Tile.class, "gone", int.class));
        show("field of an array", () -> lookup.findGetter(int[].class, "length", int.class));
        show("method of a primitive", () -> lookup.findVirtual(int.class, "hashCode", count));
        show("static as virtual", () -> lookup.findVirtual(Thread.class, "activeCount", count));
        show("static of an interface as virtual", () -> lookup.findVirtual(java.util.Comparator.class, "naturalOrder", methodType(java.util.Comparator.class)));
        show("virtual as static", () -> lookup.findStatic(Tile.class, "corners", count));
        show("static field as an instance's", () -> lookup.findGetter(Tile.class, "LOOKUP", MethodHandles.Lookup.class));
        show("private of the library", () -> lookup.findConstructor(Math.class, methodType(void.class)));
        show("private field of the library", () -> lookup.findGetter(String.class, "hash", int.class));
        show("initialiser", () -> lookup.findStatic(Tile.class, "<clinit>", methodType(void.class)));
        show("finalize from an interface", () -> Shape.LOOKUP.findVirtual(Object.class, "finalize", methodType(void.class)));
        show("invokeExact by reflection", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.constant(int.class, 1), (Object) null));
        show("invokeBasic", () -> lookup.findVirtual(MethodHandle.class, "invokeBasic", count));
        show("linkToStatic", () -> lookup.findStatic(MethodHandle.class, "linkToStatic", count));
    }
}
