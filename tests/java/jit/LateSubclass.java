// A class loaded while frames that inlined its supertype's only implementation are active, on this and another thread.
//: options -Xbatch
//: compiled LateSubclass.shapes LateSubclass.codecs LateSubclass.steps LateSubclass.exact
//: stress 5000
import java.util.function.*;

public class LateSubclass {
    static class Shape { int sides() { return 1; } }
    static class Square extends Shape { @Override int sides() { return 4; } }

    interface Codec { default long encode(long x) { return x + 1; } }
    static class PlainCodec implements Codec {}
    static class Scrambler { public long encode(long x) { return x * 3; } }
    static class InheritingCodec extends Scrambler implements Codec {}

    abstract static class Step { abstract int size(); }
    static class Small extends Step { int size() { return 1; } }
    static class Large extends Step { int size() { return 1000; } }

    static class Leaf {}
    static class Twig extends Leaf {}

    static class Gate { boolean open() { return false; } }
    static class OpenGate extends Gate { @Override boolean open() { return true; } }

    static Shape shape = new Shape();
    static Codec codec = new PlainCodec();
    static Step step = new Small();
    static Leaf[] leaves = new Leaf[1];
    static volatile Gate gate = new Gate();
    static volatile int spins;
    static int countdown = -1;
    static String next;
    static Consumer<Object> install;

    /** Loads by name, so that verifying this class does not load the subclass early. */
    @SuppressWarnings("unchecked")
    static <T> T load(String name) {
        try {
            return (T) Class.forName("LateSubclass$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int tick() {
        if (countdown-- == 0) install.accept(load(next));
        return 2;
    }

    static long shapes(int n) { long sum = 0; for (int i = 0; i < n; i++) sum += shape.sides() * 100 + tick() + shape.sides(); return sum; }
    static long codecs(int n) { long x = 0; for (int i = 0; i < n; i++) x = codec.encode(codec.encode(x) + tick()); return x; }
    static long steps(int depth) { return depth == 0 ? tick() : step.size() + 2 * steps(depth - 1) + step.size(); }

    static long exact(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            tick();
            try { leaves[0] = new Leaf(); } catch (ArrayStoreException e) { sum += 1000; }
            sum += leaves[0].getClass() == Leaf.class ? 1 : 50;
        }
        return sum;
    }

    /** Warming up takes the same path with the class already loaded, so that nothing but the hierarchy changes later. */
    static void scenario(String name, LongSupplier body, int when, String known, String late, Consumer<Object> installer) {
        long warm = 0;
        install = installer;
        next = known;
        for (int i = 0; i < 30_000; i++) { countdown = i % 16 == 0 ? when : -1; warm += body.getAsLong(); }
        next = late;
        countdown = when;
        System.out.println(name + " warm " + warm + " during " + body.getAsLong() + " after " + body.getAsLong());
    }

    public static void main(String[] args) throws Exception {
        scenario("override", () -> shapes(20), 7, "Shape", "Square", o -> shape = (Shape) o);
        scenario("inherited implementation", () -> codecs(20), 7, "PlainCodec", "InheritingCodec", o -> codec = (Codec) o);
        scenario("many frames", () -> steps(20), 0, "Small", "Large", o -> step = (Step) o);
        scenario("exact types", () -> exact(20), 17, "Leaf", "Twig", o -> {
            leaves = (Leaf[]) java.lang.reflect.Array.newInstance(o.getClass(), 1);
            leaves[0] = (Leaf) o;
        });

        Thread spinner = new Thread(() -> {
            long a = 0;
            double b = 0;
            while (!gate.open()) { a += 2; b++; spins = (int) Math.min(b, 1e9); }
            System.out.println("other thread consistent " + (a == 2 * b));
        });
        spinner.start();
        while (spins < 2_000_000) Thread.sleep(1);
        gate = load("OpenGate");
        spinner.join();
    }
}
