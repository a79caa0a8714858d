import java.util.*;
import java.util.stream.IntStream;

public class Globals {
    static native long newWeak(Object object);
    static native long newStrong(long reference);
    static native void deleteStrong(long reference);
    static native Object get(long reference);
    static native boolean isSame(long first, long second);

    static final int COUNT = 3000, WAVES = 4;
    static final Random RANDOM = new Random(7);
    static final Object[] CHURN = new Object[8192], FIELDS = new Object[COUNT];
    static final long[] WEAK = new long[COUNT], STRONG = new long[COUNT];

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static void create(int i) {
        Object[] object = new Object[i % 499 == 0 ? 140_000 : 1 + i % 50];
        object[object.length - 1] = "object " + i;
        FIELDS[i] = object;
        WEAK[i] = newWeak(object);
    }

    static void check(int i) {
        Object[] object = (Object[]) get(WEAK[i]);
        require(object != null && (STRONG[i] == 0 ? object == FIELDS[i] : isSame(STRONG[i], WEAK[i])), "cleared while held");
        require(object[object.length - 1].equals("object " + i), "contents");
    }

    static boolean isHeld(int i) { return FIELDS[i] != null || STRONG[i] != 0; }

    static void drop(int i) {
        deleteStrong(STRONG[i]);
        STRONG[i] = 0;
        FIELDS[i] = null;
    }

    /** Hands the object from a field to a global reference, or back. */
    static void handOver(int i) {
        if (FIELDS[i] != null) {
            STRONG[i] = newStrong(WEAK[i]);
            FIELDS[i] = null;
        } else {
            FIELDS[i] = get(WEAK[i]);
            deleteStrong(STRONG[i]);
            STRONG[i] = 0;
        }
    }

    static void churn() {
        for (int i = 0; i < 1000; i++) CHURN[RANDOM.nextInt(CHURN.length)] = new byte[16 << RANDOM.nextInt(10)];
        for (int n = 0; n < 30; n++) {
            int i = RANDOM.nextInt(COUNT);
            if (!isHeld(i)) continue;
            check(i);
            handOver(i);
        }
    }

    static IntStream wave(int wave) { return IntStream.range(0, COUNT).filter(i -> i % (WAVES + 1) == wave); }

    public static void main(String[] args) {
        System.loadLibrary("globals");
        for (int i = 0; i < COUNT; i++) create(i);
        for (int round = 0; round < 100; round++) churn();
        for (int wave = 0; wave < WAVES; wave++) {
            wave(wave).forEach(Globals::drop);
            for (int round = 0; !wave(wave).allMatch(i -> isSame(WEAK[i], 0)); round++) {
                require(round < 10_000, "never cleared");
                churn();
                // Takes back a dropped object, which counts only if it is still there.
                int i = RANDOM.nextInt(COUNT);
                if (round < 100 && !isHeld(i)) STRONG[i] = newStrong(WEAK[i]);
                if (round == 100) wave(wave).filter(Globals::isHeld).peek(Globals::check).forEach(Globals::drop);
            }
            IntStream.range(0, COUNT).filter(Globals::isHeld).forEach(Globals::check);
            System.out.println("still held " + IntStream.range(0, COUNT).filter(Globals::isHeld).count());
        }
    }
}
