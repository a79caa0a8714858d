// Compiled calls: arguments of every kind in registers and beyond, callees that are compiled, discarded and compiled
// again behind a direct call, and receivers with many interfaces.
//: options -Xbatch
//: compiled Calls.mixed Calls.ping
//: stress
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

public class Calls {
    interface Mixer { double mix(int depth, float a, Object b, double c, long d, float e, double f, double g, float h, double i, double j, float k, int l, double m, Object n); }

    static class Plain implements Mixer {
        public double mix(int depth, float a, Object b, double c, long d, float e, double f, double g, float h, double i, double j, float k, int l, double m, Object n) {
            return mixed(depth, a, b, c, d, e, f, g, h, i, j, k, l, m, n);
        }
    }
    static class Locked extends Plain {
        public synchronized double mix(int depth, float a, Object b, double c, long d, float e, double f, double g, float h, double i, double j, float k, int l, double m, Object n) {
            return -super.mix(depth, k, n, m, d, a, f, g, h, i, j, e, l, c, b);
        }
    }
    static final Mixer[] MIXERS = {new Plain(), new Locked(), Calls::mixed, new Plain() {}};

    static double mixed(int depth, float a, Object b, double c, long d, float e, double f, double g, float h, double i, double j, float k, int l, double m, Object n) {
        if (depth == 0) return a + 2 * c + 3 * d + 5 * e + 7 * f + 11 * g + 13 * h + 17 * i + 19 * j + 23 * k + 29 * l + 31 * m + b.hashCode() - n.hashCode();
        return MIXERS[(depth + l) & 3].mix(depth - 1, e, n, f, d + 1, h, g, i, k, j, m, a, l + 1, c, new ArrayList<>(Arrays.asList(b))) / 2;
    }

    static class Step { float next(float value) { return value + 1; } }
    static class LateStep extends Step { float next(float value) { return value * 2; } }
    static Step step = new Step();

    static float ping(int depth, float value) { return depth == 0 ? value : pong(depth - 1, step.next(value)) - 1; }
    static float pong(int depth, double value) { return value > 1e6 ? 0 : ping(depth, (float) value) + 0.5f; }

    static int overflow(double value, int depth) {
        try {
            return overflow(value + 1, depth + 1);
        } catch (StackOverflowError e) {
            return value == depth ? 1 : -1;
        }
    }

    public static void main(String[] args) throws Throwable {
        Method method = Mixer.class.getMethods()[0];
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        double sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += mixed(i % 6, i, "b", 0.5, i, 1.5f, 2.5, 3.5, 4.5f, 5.5, 6.5, 7.5f, i, 8.5, i);
            sum += (double) handle.invokeExact(MIXERS[i & 3], 1, 1f, (Object) "b", 2.0, 3L, 4f, 5.0, 6.0, 7f, 8.0, 9.0, 10f, i, 11.0, (Object) "n");
            if (i % 100 == 0) sum += (double) method.invoke(MIXERS[1], 2, 1f, "b", 2.0, 3L, 4f, 5.0, 6.0, 7f, 8.0, 9.0, 10f, i, 11.0, "n");
        }
        System.out.println(sum);
        for (int i = 0; i < 6000; i++) {
            if (i == 3000) step = new LateStep();
            sum += ping(i % 30, i);
        }
        System.out.println(sum + " " + overflow(0, 0));

        Class<?>[] many = {Runnable.class, AutoCloseable.class, java.util.concurrent.Callable.class, java.util.function.IntSupplier.class,
            java.util.function.LongSupplier.class, java.util.function.DoubleSupplier.class, Comparable.class, CharSequence.class, Iterable.class};
        Object[] receivers = new Object[6];
        for (int i = 0; i < receivers.length; i++) {
            Collections.rotate(Arrays.asList(many), 1);
            int own = i;
            receivers[i] = Proxy.newProxyInstance(Calls.class.getClassLoader(), many, (proxy, called, arguments) -> called.getName().length() + own);
        }
        long total = 0;
        for (int i = 0; i < 6000; i++) {
            Object receiver = receivers[i % receivers.length];
            total = total * 3 + ((CharSequence) receiver).length() + ((java.util.function.IntSupplier) receiver).getAsInt() + (receiver instanceof List ? 1 : 0);
        }
        System.out.println(total);
    }
}
