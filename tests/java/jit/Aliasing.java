// Loads and stores trained on distinct objects still see each other when given the same one, by any route.
// Not for JDK 8, whose own `java` gets unsafeEither wrong once it is compiled.
//: jdks 11 17 21 25
//: options -Xbatch
//: compiled Aliasing.invariantLoad Aliasing.carried Aliasing.smear Aliasing.twoFills Aliasing.covariant Aliasing.buffers
//: stress 5000
import java.lang.reflect.Field;
import java.nio.*;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import sun.misc.Unsafe;

public class Aliasing {
    static class Holder { int x; byte narrow; volatile int v; static int shared; int[] array = new int[40]; }
    static class Sub extends Holder {}
    interface Scenario { long run(Sub a, Holder b, int n) throws Exception; }

    static final Unsafe U;
    static final Field X;
    static final long X_OFFSET, INTS;
    static final AtomicIntegerFieldUpdater<Holder> V = AtomicIntegerFieldUpdater.newUpdater(Holder.class, "v");
    static final ByteBuffer BYTES = ByteBuffer.allocateDirect(16).order(ByteOrder.LITTLE_ENDIAN);
    static final IntBuffer VIEW = BYTES.asIntBuffer();

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            U = (Unsafe) field.get(null);
            X = Holder.class.getDeclaredField("x");
            X_OFFSET = U.objectFieldOffset(X);
            INTS = U.arrayBaseOffset(int[].class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long fields(Sub a, Holder b, int n) { a.x = n; b.x = -n; int first = a.x; b.x += 5; Sub.shared = 1; Holder.shared = n; return first * 7L + a.x + Sub.shared; }
    static long narrowing(Sub a, Holder b, int n) { a.narrow = (byte) n; b.narrow += 200; return a.narrow; }
    static long invariantLoad(Sub a, Holder b, int n) { long sum = 0; a.x = b.x = n; for (int i = 0; i < 9; i++) { sum += a.x; b.x += i; } return sum; }
    static long indices(Sub a, Holder b, int n) { int[] p = a.array, q = b.array; p[n & 3] = 1; q[2] = 20; p[n >> 2 & 3] += 300; return p[n & 3] + q[2]; }
    static long carried(Sub a, Holder b, int n) { int[] p = a.array, q = b.array; p[0] = n; for (int i = 0; i < 37; i++) q[i + 3] = p[i] + 1; return q[39] + q[20]; }
    static long smear(Sub a, Holder b, int n) { int[] p = a.array, q = b.array; p[0] = n; for (int i = 0; i < 39; i++) q[i + 1] = p[i]; return q[39]; }

    static long twoFills(Sub a, Holder b, int n) {
        int[] p = a.array, q = b.array;
        for (int i = 30; i >= 4; i--) { p[i + 2] = n; q[i] = 7; }
        return p[4] + 3L * p[6] + 5L * p[20] + 7L * p[32];
    }

    static long covariant(Sub a, Holder b, int n) {
        String[] strings = {"a"};
        Object[] objects = a == b ? strings : new Object[1];
        int before = strings[0].length();
        objects[0] = "longer";
        return before + strings[0].length();
    }

    static long unsafeField(Sub a, Holder b, int n) { a.x = n; U.putInt(b, X_OFFSET, 9); int seen = a.x; a.x = 4; U.getAndAddInt(b, X_OFFSET, n); return seen + U.getInt(a, X_OFFSET) * 3L + a.x; }

    static long unsafeWidths(Sub a, Holder b, int n) {
        int[] p = a.array;
        p[0] = n; p[1] = -1; p[2] = 0x01020304;
        U.putByte(b.array, INTS + 1, (byte) 0x55);
        U.putLong(b.array, INTS + 6, 0x1122334455667788L);
        long wide = U.getLong(p, INTS);
        U.setMemory(b.array, INTS + 8, 2, (byte) 0);
        return wide + p[0] + p[1] + p[2];
    }

    static long unsafeEither(Sub a, Holder b, int n) {
        a.x = 1; a.array[0] = 2;
        U.putInt((n & 1) == 0 ? b : b.array, (n & 1) == 0 ? X_OFFSET : INTS, n);
        return a.x * 3L + a.array[0];
    }

    static long reflective(Sub a, Holder b, int n) throws Exception { a.x = 1; a.v = 2; X.setInt(b, n); V.addAndGet(b, n); return a.x * 3L + a.v; }
    static long buffers(Sub a, Holder b, int n) { VIEW.put(1, n); BYTES.put(a == b ? 5 : 9, (byte) 3); return VIEW.get(1) + BYTES.getLong(0); }

    static void run(String name, Scenario scenario) throws Exception {
        Sub a = new Sub(), other = new Sub();
        long[] sums = new long[4];
        for (int phase = 0; phase < 4; phase++) {
            for (int n = 0; n < (phase == 0 ? 25_000 : 5_000); n++) sums[phase] = sums[phase] * 3 + scenario.run(a, phase % 2 == 0 ? other : a, n);
        }
        System.out.println(name + " " + Arrays.toString(sums));
    }

    public static void main(String[] args) throws Exception {
        run("fields", Aliasing::fields);
        run("narrowing", Aliasing::narrowing);
        run("invariant load", Aliasing::invariantLoad);
        run("indices", Aliasing::indices);
        run("carried", Aliasing::carried);
        run("smear", Aliasing::smear);
        run("two fills", Aliasing::twoFills);
        run("covariant", Aliasing::covariant);
        run("unsafe field", Aliasing::unsafeField);
        run("unsafe widths", Aliasing::unsafeWidths);
        run("unsafe field or element", Aliasing::unsafeEither);
        run("reflective", Aliasing::reflective);
        run("buffers", Aliasing::buffers);
    }
}
