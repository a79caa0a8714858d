// Arrays around and above the size that is placed in the old space die at every age, behind every kind of holder.
// None is freed while it is held, each starts as zeros, and the young objects that only such an array holds survive.
//: jdks 17 25
//: options -Xmx160m -XX:ParallelGCThreads=3
//: modes tiered
import java.lang.ref.*;
import java.util.*;

public class LargeArrays {
    static final int MOST_BYTES = 2 << 20, STRIDE = 1021;
    static final Random RANDOM = new Random(5);
    static final long[] ZEROS = new long[MOST_BYTES / 8], ONES = new long[MOST_BYTES / 8];
    static final Object[] CHURN = new Object[6000];

    /** It knows the array only weakly, so that the holder under test is the only one. */
    static final class Receipt extends WeakReference<Object> {
        final int id;

        Receipt(Object array, int id) {
            super(array);
            this.id = id;
        }

        void check(Object array) {
            require(get() == array, "cleared while held");
            if (array instanceof long[] longs) {
                require(longs[0] == id && Arrays.equals(longs, 1, longs.length, ONES, 1, longs.length), "primitive contents");
            } else {
                Object[] elements = (Object[]) array;
                for (int i = elements.length - 1; i >= 0; i -= STRIDE) require(((int[]) elements[i])[0] == id + i, "element");
            }
        }
    }

    static final class Holder {
        Object path;
        Receipt receipt;

        void hold(Object array, Receipt receipt, int kind) {
            this.receipt = receipt;
            path = switch (kind) {
                case 0 -> array;
                case 1 -> List.of(array);
                default -> {
                    Object[] large = new Object[140_000];
                    large[large.length - 1] = array;
                    yield List.of(List.of((Object) large));
                }
            };
        }

        Object array() {
            if (!(path instanceof List<?> young)) return path;
            return young.get(0) instanceof List<?> inner ? ((Object[]) inner.get(0))[139_999] : young.get(0);
        }

        void check() { if (receipt != null) receipt.check(array()); }
    }

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static Object create(int id) {
        int bytes = RANDOM.nextInt(4) == 0 ? (512 << 10) - 64 + RANDOM.nextInt(128) : (512 << 10) + RANDOM.nextInt(3 << 19);
        if (RANDOM.nextBoolean()) {
            long[] longs = new long[bytes / 8];
            require(Arrays.equals(longs, 0, longs.length, ZEROS, 0, longs.length), "new primitives are zero");
            System.arraycopy(ONES, 0, longs, 0, longs.length);
            longs[0] = id;
            return longs;
        }
        Object[] elements = new Object[bytes / 4];
        for (int i = 0; i < elements.length; i += 127) require(elements[i] == null, "new references are null");
        for (int i = elements.length - 1; i >= 0; i -= STRIDE) elements[i] = new int[] {id + i};
        return elements;
    }

    static void churn() {
        for (int i = 0; i < 300; i++) CHURN[RANDOM.nextInt(CHURN.length)] = new byte[16 << RANDOM.nextInt(10)];
    }

    static final Holder[] HOLDERS = new Holder[10];
    static final Receipt[] DROPPED = new Receipt[16];
    static int ids;

    static void step() {
        Object array = create(++ids);
        Receipt receipt = new Receipt(array, ids);
        if (RANDOM.nextBoolean()) {
            DROPPED[RANDOM.nextInt(DROPPED.length)] = receipt;
        } else {
            // Low slots are replaced at once, and high ones after many collections.
            Holder holder = HOLDERS[Integer.numberOfTrailingZeros(RANDOM.nextInt() | 1 << HOLDERS.length - 1)];
            holder.check();
            holder.hold(array, receipt, RANDOM.nextInt(3));
        }
        array = null;
        churn();
    }

    /** Takes an array out of a weak reference, if it is still there, and keeps it on the stack alone. */
    static void reviveDuring(Receipt receipt, int steps) {
        Object array = receipt == null ? null : receipt.get();
        for (int i = 0; i < steps; i++) step();
        if (array != null) receipt.check(array);
    }

    public static void main(String[] args) {
        Arrays.fill(ONES, -1);
        Arrays.setAll(HOLDERS, i -> new Holder());
        for (int round = 0; round < 20; round++) {
            Object onStack = create(++ids);
            Receipt receipt = new Receipt(onStack, ids);
            for (int i = 0; i < 3; i++) reviveDuring(DROPPED[RANDOM.nextInt(DROPPED.length)], 1 + RANDOM.nextInt(24));
            receipt.check(onStack);
            for (Holder holder : HOLDERS) holder.check();
        }
        System.out.println("checked " + ids);

        Receipt[] dropped = DROPPED.clone();
        for (int round = 0; !Arrays.stream(dropped).allMatch(receipt -> receipt.refersTo(null)); round++) {
            require(round < 10_000, "never freed");
            step();
        }
        System.out.println("dropped arrays freed");
    }
}
