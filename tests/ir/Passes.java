import java.util.concurrent.locks.ReentrantLock;

/** From Java to the last pass: each method's final graph must match the directives above it, and survive parsing. */
public class Passes {
    static class Point { int x, y; }

    // case: simplify
    // check: $(sum=v\d+): Int = Binary(Add) v0 v1
    // nextln: Binary(Add) $sum $sum
    // nextln: Return
    static int simplify(int a, int b) { return (a + b) * 1 + (a + b) - (b ^ b); }

    // case: select
    // check: Select(
    // not: Branch
    static int select(int a, int b) { return ((a & 1) == 0 ? a : b) + 1; }

    // case: escape
    // not: New
    // check: Binary(Sub) v0 v1
    static int escape(int a, int b) { Point p = new Point(); p.x = a; p.y = b; return p.x - p.y; }

    // case: hoist
    // check: Guard(NotEqual,NullCheck)
    // check: Load("Passes$$Point.y",Plain)
    // check: Poll
    // not: Load
    static int hoist(Point p, int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum * 3 + p.x * p.y; return sum; }

    // case: unroll
    // check: HoistedRangeCheck
    // check: Poll
    // check: LoadElement(Double,3)
    // not: Guard
    static double unroll(double[] a) { double sum = 0; for (int i = 0; i < a.length; i++) sum += a[i]; return sum; }

    // case: vectorise
    // check: Vector(Int) = LoadElement
    // check: Lane(3)
    static int vectorise(int[] a) { int sum = 0; for (int i = 0; i < a.length; i++) sum += a[i] *= 3; return sum; }

    // case: costly
    // check: Poll
    // not: Bounded
    static double costly(int n) { double sum = 0; for (int i = 0; i < n; i++) sum += Math.sin(i) * Math.cos(i); return sum; }

    // case: constants
    // check: = Object(
    // check: Switch
    static Object constants(int n, Object o) {
        switch (n % 3) {
            case 0: return "text";
            case 1: return o instanceof Point ? 1.5f * n : -0.0;
            default: return Point.class;
        }
    }

    // The library marks `tryRelease` with `@ReservedStackAccess`, which needs a frame of its own.
    // case: annotated
    // check: Call($(=.*)Sync.tryRelease
    static void annotated(ReentrantLock lock) { lock.lock(); lock.unlock(); }

    public static void main(String[] args) {
        for (int i = 0; i < 1100; i++) {
            simplify(i, 1);
            select(i, 1);
            escape(i, 1);
            hoist(new Point(), 3);
            unroll(new double[20]);
            vectorise(new int[20]);
            costly(20);
            annotated(new ReentrantLock());
            constants(i, i % 2 == 0 ? new Point() : args);
        }
    }
}
