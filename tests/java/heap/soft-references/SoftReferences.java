import java.lang.ref.*;
import java.util.*;

public class SoftReferences {
    static final Random RANDOM = new Random(9);
    static final byte[] HELD = new byte[1000];
    static final Reference<byte[]> TO_HELD = new SoftReference<>(HELD);
    static Object[] hoard;

    /** About 5 MB for each thousand, with a few large arrays. */
    static List<Reference<byte[]>> cache(int count) {
        List<Reference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < count; i++) cache.add(new SoftReference<>(new byte[i % 1000 == 0 ? 900_000 : 4000]));
        return cache;
    }

    /** Unlike get(), this does not count as a use. */
    static int remaining(List<Reference<byte[]>> cache) {
        int count = 0;
        for (int i = 0; i < cache.size(); i++) if (!cache.get(i).refersTo(null)) count++;
        return count;
    }

    static void churn() {
        for (int i = 0; i < 1000; i++) hoard[RANDOM.nextInt(hoard.length)] = new byte[16 << RANDOM.nextInt(10)];
    }

    static void unused() {
        hoard = new Object[7000];
        List<Reference<byte[]>> cache = cache(1000);
        for (int round = 0; round < 10_000 && remaining(cache) > 0; round++) churn();
        System.out.println("after churn " + remaining(cache));
    }

    static void pressure() {
        hoard = new Object[2000];
        List<Reference<byte[]>> cache = cache(2000);
        for (int round = 0; round < 50; round++) churn();
        System.gc();
        System.out.println("with room to spare " + remaining(cache));

        System.out.println("a cache of five heaps overflows " + (remaining(cache(64_000)) < 64_000));

        cache = cache(7000);
        hoard = new Object[] {new byte[36 << 20]};
        System.out.println("made room for a large array " + (remaining(cache) < 7000));

        hoard = null;
        cache = cache(4000);
        try {
            while (true) hoard = new Object[] {hoard, new byte[10_000]};
        } catch (OutOfMemoryError e) {
            int remaining = remaining(cache);
            hoard = null;
            System.out.println("at OutOfMemoryError " + remaining);
        }
    }

    public static void main(String[] args) {
        if (args[0].equals("unused")) unused();
        else pressure();
        System.out.println("a held referent stays " + (TO_HELD.get() == HELD));
    }
}
