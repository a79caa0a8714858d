import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;

public class Pinning {
    static native boolean pinned(int[] array, int first, int step, Runnable work);

    /** Before JDK 22, java cannot collect while a region is open, and so gets regions with no work in them. */
    static final boolean PINS = System.getProperty("java.vm.name").contains("rjit") || Runtime.version().feature() >= 22;
    static final Random RANDOM = new Random(6);
    static final Object[] CHURN = new Object[7000];
    static volatile Object garbage;

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static void pin(int[] array, int first, int step, Runnable work) {
        require(pinned(array, first, step, PINS ? work : () -> {}), "moved or copied");
    }

    static void churn(int count) {
        for (int i = 0; i < count; i++) CHURN[RANDOM.nextInt(CHURN.length)] = new byte[16 << RANDOM.nextInt(10)];
    }

    static void collectNursery() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        for (int i = 0; i < 100_000 && !canary.refersTo(null); i++) garbage = new byte[1000];
    }

    static void collectEveryWay() {
        churn(20_000);
        System.gc();
        churn(5000);
    }

    static int[] numbered(int length) {
        int[] array = new int[length];
        Arrays.setAll(array, i -> i);
        return array;
    }

    static void expect(int[] array, int added) {
        for (int i = 0; i < array.length; i++) require(array[i] == i + added, "contents");
    }

    /** Garbage is made before each array, so that compaction would like to move it. */
    static Map<String, int[]> ofEveryAge() {
        Map<String, int[]> arrays = new LinkedHashMap<>();
        Object[] gap = {new byte[1 << 20], new byte[10_000]};
        garbage = gap;
        arrays.put("old", numbered(500));
        arrays.put("old and large", numbered(140_000));
        System.gc();
        arrays.put("survivor", numbered(501));
        collectNursery();
        arrays.put("young", numbered(502));
        arrays.put("young and empty", numbered(0));
        arrays.put("young and medium", numbered(20_000));
        arrays.put("new and large", numbered(140_001));
        return arrays;
    }

    static void pinAll(List<int[]> arrays, Runnable work) {
        if (arrays.isEmpty()) {
            work.run();
            return;
        }
        int[] array = arrays.get(0);
        int hash = System.identityHashCode(array);
        pin(array, 0, 1, () -> {
            pinAll(arrays.subList(1, arrays.size()), work);
            expect(array, 1);
        });
        require(hash == System.identityHashCode(array), "identity hash");
    }

    static void nestedRegions() {
        Map<String, int[]> arrays = ofEveryAge();
        List<int[]> all = new ArrayList<>(arrays.values());
        if (PINS) pinAll(all, Pinning::collectEveryWay);
        else for (int[] array : all) pin(array, 0, 1, null);
        collectEveryWay();
        arrays.forEach((age, array) -> {
            expect(array, 2);
            System.out.println(age + " " + array.length);
        });
    }

    static void innerRegionEndsFirst() {
        int[] array = numbered(100);
        pin(array, 0, 2, () -> {
            pin(array, 1, 2, Pinning::collectNursery);
            collectEveryWay();
        });
        if (!PINS) pin(array, 1, 2, null);
        expect(array, 2);
        System.out.println("the outer region outlasts the inner");
    }

    static void fullCollectionComesFirst() {
        for (int i = 0; i < 2; i++) {
            int[] array = numbered(100);
            if (i == 1) collectNursery();
            pin(array, 0, 1, () -> {
                System.gc();
                churn(10_000);
            });
            expect(array, 2);
        }
        System.out.println("young arrays stay through compaction");
    }

    /** The threads leave one by one with collections in between, and the last stays for several markings. */
    static void sharedRegions() throws InterruptedException {
        int[] array = numbered(3000);
        Semaphore entered = new Semaphore(0);
        Semaphore[] exits = new Semaphore[3];
        Thread[] threads = new Thread[exits.length];
        for (int i = 0; i < threads.length; i++) {
            int first = i;
            exits[i] = new Semaphore(0);
            threads[i] = new Thread(() -> pin(array, first, exits.length, () -> {
                entered.release();
                exits[first].acquireUninterruptibly();
            }));
            threads[i].setDaemon(true);
            threads[i].setUncaughtExceptionHandler((thread, e) -> System.out.println(e));
            threads[i].start();
        }
        if (PINS) entered.acquire(threads.length);
        for (int i = 0; i < threads.length; i++) {
            if (i == threads.length - 1) churn(100_000);
            collectEveryWay();
            exits[i].release();
            threads[i].join();
        }
        expect(array, 2);
        System.out.println("threads share a pinned array");
    }

    /** Room that stayed reserved after each release would fill the heap. */
    static void manyRegions() {
        int[][] recent = new int[8][];
        for (int i = 0; i < 400; i++) {
            pin(recent[i % recent.length] = numbered(1 + RANDOM.nextInt(300)), 0, 1, () -> churn(300));
            for (int[] array : recent) if (array != null) expect(array, 2);
        }
        System.out.println("released arrays move on");
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("pinning");
        nestedRegions();
        innerRegionEndsFirst();
        fullCollectionComesFirst();
        sharedRegions();
        manyRegions();
    }
}
