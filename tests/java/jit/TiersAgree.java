// Methods that a compiler may replace give, once they are hot, the very bits and exceptions of their first calls.
//: jdks 21 25
//: options -Xbatch
//: compiled TiersAgree.floating TiersAgree.exact TiersAgree.boxes TiersAgree.caller
//: stress 5000
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

public class TiersAgree {
    static final double[] REALS = {0.0, -0.0, 0.5, -0.5, 2.5, -1, 2, 65520, 6e-8, 1e22, Double.MIN_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN};
    static final long[] WHOLE = {0, 1, -1, 127, 128, -128, -129, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};

    /** The specification fixes each of these results. */
    static int floating(double x, double y) {
        float f = (float) x, g = (float) y;
        return Arrays.hashCode(new double[] {
            Math.min(x, y), Math.max(x, y), Math.min(f, g), Math.max(f, g), StrictMath.min(x, y), Math.abs(x), Math.abs(f),
            Math.fma(x, y, -(x * y)), Math.fma(f, g, -(f * g)), Math.sqrt(x), Math.floor(x), Math.ceil(x), Math.rint(x),
            Math.round(x), Math.round(f), Math.signum(x), Math.copySign(x, y == y ? y : 1), Float.float16ToFloat(Float.floatToFloat16(f)),
            StrictMath.sin(x), StrictMath.exp(x), StrictMath.log(x), StrictMath.pow(x, y)});
    }

    /** These may differ from one VM to another, but being monotonic they cannot from one call to the next. */
    static int approximate(double x, double y) {
        return Arrays.hashCode(new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x), Math.log10(x), Math.pow(x, y), Math.pow(x, 2)});
    }

    static long exact(int which, long x, long y) {
        try {
            return switch (which) {
                case 0 -> Math.addExact(x, y);
                case 1 -> Math.subtractExact((int) x, (int) y);
                case 2 -> Math.multiplyExact((int) x, (int) y);
                case 3 -> Math.negateExact(x);
                case 4 -> Math.incrementExact((int) x);
                case 5 -> Math.decrementExact(x);
                default -> Math.abs(x) + Math.abs((int) y) + Math.unsignedMultiplyHigh(x, y);
            };
        } catch (ArithmeticException e) {
            return 42;
        }
    }

    /** Small values share their boxes, and a constructor never does. */
    @SuppressWarnings("removal")
    static int boxes(long x) {
        int small = (byte) x;
        return (Integer.valueOf(small) == Integer.valueOf(small) ? 1 : 0) + (Long.valueOf(small) == Long.valueOf(small) ? 2 : 0)
            + (Character.valueOf((char) (x & 127)) == Character.valueOf((char) (x & 127)) ? 4 : 0)
            + (Boolean.valueOf(x > 0) == Boolean.TRUE ? 8 : 0) + (new Integer(small) == Integer.valueOf(small) ? 16 : 0);
    }

    static class Inlined {
        static Class<?> self() { return MethodHandles.lookup().lookupClass(); }
    }

    static int caller() { return Inlined.self() == Inlined.class && MethodHandles.lookup().lookupClass() == TiersAgree.class ? 1 : 0; }

    static long[] round() {
        long[] sums = new long[5];
        for (double x : REALS) for (double y : REALS) {
            sums[0] = sums[0] * 31 + floating(x, y);
            sums[4] = sums[4] * 31 + approximate(x, y);
        }
        for (long x : WHOLE) for (long y : WHOLE) {
            for (int which = 0; which < 7; which++) sums[1] = sums[1] * 31 + exact(which, x, y);
            sums[2] = sums[2] * 31 + boxes(x + y);
            sums[3] += caller();
        }
        return sums;
    }

    public static void main(String[] args) {
        long[] first = round();
        int changed = 0;
        for (int i = 0; i < 30; i++) if (!Arrays.equals(first, round())) changed++;
        System.out.println(Arrays.toString(Arrays.copyOf(first, 4)) + " changed " + changed);
    }
}
