// Without System.gc(), dead loaders are unloaded, while an instance, an array or a frame is enough to keep one.
// Interned strings, some fetched again from the table when nothing else held them, keep their identity.
//: jdks 17 25
//: options -Xmx96m -XX:ParallelGCThreads=3
//: modes tiered xcomp
import static helpers.ClassFiles.bytesOf;
import helpers.Definer;
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.util.*;
import java.util.function.*;

public class UnloadingByChurn {
    /** Its number lives only in its statics. */
    public static class Guest implements IntConsumer, IntSupplier, ToIntFunction<Runnable> {
        static int[] number;

        public void accept(int value) { number = new int[] {value}; }

        public int getAsInt() { return number[0]; }

        public int applyAsInt(Runnable work) { return around(work); }

        static int around(Runnable work) {
            work.run();
            return number[0];
        }
    }

    static final byte[] GUEST = bytesOf("UnloadingByChurn$Guest");
    static final Random RANDOM = new Random(3);
    static final Object[] CHURN = new Object[8192];
    static final String[] INTERNED = new String[4096];
    static final ReferenceQueue<ClassLoader> UNLOADED = new ReferenceQueue<>();
    static final Map<Reference<ClassLoader>, Integer> LOADED = new HashMap<>();
    static final Set<Integer> IN_USE = new HashSet<>();
    static int guests;

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static Object instantiate(Class<?> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object newGuest() {
        Definer loader = new Definer();
        LOADED.put(new PhantomReference<>(loader, UNLOADED), ++guests);
        IN_USE.add(guests);
        Object guest = instantiate(loader.define(GUEST));
        ((IntConsumer) guest).accept(guests);
        return guest;
    }

    static final class Keeper {
        final int kind;
        Object anchor = newGuest();
        final int number = guests;

        Keeper(int kind) {
            this.kind = kind;
            renew();
        }

        Class<?> type() {
            Class<?> type = anchor.getClass();
            while (type.isArray()) type = type.getComponentType();
            return type;
        }

        /** Leaves the loader to a new object, which marking has not seen. */
        void renew() {
            Object guest = instantiate(type());
            require(((IntSupplier) guest).getAsInt() == number, "statics");
            anchor = switch (kind) {
                case 0 -> guest;
                case 1 -> Array.newInstance(type(), 0);
                case 2 -> Array.newInstance(type(), 0, 0);
                default -> Array.newInstance(type(), 1 << 18);
            };
        }
    }

    /** The first half is left alone to grow old. */
    static final Keeper[] KEEPERS = new Keeper[24];

    static void churn() {
        for (int i = 0; i < 1000; i++) CHURN[RANDOM.nextInt(CHURN.length)] = new byte[16 << RANDOM.nextInt(10)];
        int slot = KEEPERS.length / 2 + RANDOM.nextInt(KEEPERS.length / 2);
        if (RANDOM.nextInt(8) > 0) {
            KEEPERS[slot].renew();
        } else {
            IN_USE.remove(KEEPERS[slot].number);
            KEEPERS[slot] = new Keeper(slot % 4);
        }
        for (int n = 0; n < 100; n++) {
            int i = RANDOM.nextInt(INTERNED.length);
            String text = "interned " + i, found = text.intern();
            require(found.equals(text) && (INTERNED[i] == null || INTERNED[i] == found), "interned string");
            INTERNED[i] = RANDOM.nextBoolean() ? found : null;
        }
        for (Reference<?> gone; (gone = UNLOADED.poll()) != null; ) require(!IN_USE.contains(LOADED.remove(gone)), "unloaded in use");
    }

    /** Each wave ages while the one before it is awaited. */
    static void unloadWaves() {
        List<Keeper> wave = new ArrayList<>();
        for (int turn = 0; turn < 5; turn++) {
            Set<Integer> dropped = new HashSet<>();
            wave.forEach(keeper -> dropped.add(keeper.number));
            IN_USE.removeAll(dropped);
            wave.clear();
            for (int i = 0; i < 100; i++) wave.add(new Keeper(i == 0 ? 3 : i % 3));
            for (int round = 0; round < 40 || !Collections.disjoint(dropped, LOADED.values()); round++) {
                require(round < 10_000, "never unloaded");
                churn();
            }
            System.out.println("unloaded " + dropped.size());
        }
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        Arrays.setAll(KEEPERS, i -> new Keeper(i % 4));
        int number = ((ToIntFunction<Runnable>) newGuest()).applyAsInt(UnloadingByChurn::unloadWaves);
        System.out.println("a frame kept guest " + number);
        for (Keeper keeper : KEEPERS) keeper.renew();
        for (String text : INTERNED) require(text == null || new String(text).intern() == text, "interned string");
        System.out.println("keepers and strings intact");
    }
}
