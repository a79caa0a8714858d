// Compiled frames whose objects were removed leave for the interpreter while the heap is full.
//: options -Xmx16m -Xbatch
//: modes tiered
public class FullHeapExits {
    static Object[] hog;
    static Object kept;
    static boolean isArmed;
    static final Object LOCK = new Object();

    static void fill() {
        for (int length = 4096; length > 0; length /= 4) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = hog;
                    hog = link;
                }
            } catch (OutOfMemoryError e) {
                // A shorter one may still fit.
            }
        }
    }

    static void bottom() {
        if (isArmed) fill();
    }

    static int descend(int depth) {
        Object[] a = new Object[16], b = new Object[16], c = new Object[16], d = new Object[16];
        int below = 0;
        if (depth == 0) bottom();
        else below = descend(depth - 1);
        if (isArmed) {
            a[0] = b;
            b[0] = c;
            c[0] = d;
            d[0] = kept;
            kept = a;
        }
        return below + 1;
    }

    /** `java` may fail to make the objects too, and then the handlers of the frames that it drops do not run. */
    static void attempt(java.util.function.IntUnaryOperator work) {
        try {
            synchronized (LOCK) {
                work.applyAsInt(3000);
            }
        } catch (OutOfMemoryError e) {
            // Either outcome is right.
        }
        hog = null;
        kept = null;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) descend(20);
        java.util.function.IntUnaryOperator work = FullHeapExits::descend;
        isArmed = true;
        attempt(work);
        System.out.println("ended, holding the lock: " + Thread.holdsLock(LOCK));
    }
}
