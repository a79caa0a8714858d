import java.util.function.IntToLongFunction;

public class Wrappers {
    static final int CALLS = 30_000;

    static native boolean truth(int bits);
    static native byte narrowByte(int bits);
    static native char narrowChar(int bits);
    static native short narrowShort(int bits);
    static native float halve(float value);
    static native double mixed(byte a, float b, short c, double d, char e, long f, boolean g, float h, int i, double j,
            long k, double l, int m, double n, float o, double p, int[] q, float r, Object s, double t);
    static native Object afterCollection(Object first, Object second, boolean collects);
    static native Class<?> holder();
    static native int failing(int value);
    static native int replaced();
    static native void rebind(boolean toOther);
    synchronized native boolean locked();

    static void trial(String name, IntToLongFunction call) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum = sum * 31 + call.applyAsLong(i);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        System.loadLibrary("wrapped");
        trial("boolean", i -> truth(i) ? 1 : 0);
        trial("narrow", i -> narrowByte(i * 77) + narrowChar(i * -77) * 3 + narrowShort(i * 77) * 5);
        trial("float", i -> Float.floatToRawIntBits(halve(i - 0.25f)));
        trial("mixed", i -> Double.doubleToRawLongBits(mixed((byte) i, i, (short) -i, 0.5 * i, (char) -i, -3L * i, i % 2 == 0,
                1.5f, -i, 2.5, 1L << 40, 3.5, 7, 4.5, i + 5.5f, 6.5, new int[i % 5], -7.5f, i % 3 == 0 ? null : "s", 8.5)));
        trial("moved", i -> {
            String second = "n" + i;
            Object result = afterCollection(i % 2 == 0 ? null : new int[1], second, i % 7000 == 0);
            return result == null ? 0 : result == second ? result.hashCode() : -1;
        });
        trial("class", i -> holder() == Wrappers.class ? 1 : 0);
        Wrappers receiver = new Wrappers();
        trial("lock", i -> (receiver.locked() ? 1 : 0) + (Thread.holdsLock(receiver) ? 2 : 0));
        trial("exception", i -> {
            try {
                return failing(i);
            } catch (IllegalStateException thrown) {
                StackTraceElement top = thrown.getStackTrace()[0];
                return top.isNativeMethod() ? top.getMethodName().hashCode() : 0;
            }
        });
        trial("bound", i -> replaced());
        rebind(true);
        trial("registered", i -> replaced());
        rebind(false);
        trial("unregistered", i -> replaced());
    }
}
