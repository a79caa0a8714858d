// Loops entered once and compiled while running, with live values of every kind, held monitors and a non-empty history.
//: options -Xbatch
//: compiled OnStackReplacement.everyKind OnStackReplacement.freshLocks OnStackReplacement.leavesByException
//: compiled OnStackReplacement.innermostFirst OnStackReplacement.inHandlerAndFinally OnStackReplacement.aliasedOnEntry
//: compiled OnStackReplacement.recursive
//: stress 5000
public class OnStackReplacement {
    static final int N = 400_000;
    static Object escaped;

    static String everyKind(byte b, long l, float f, Object ref, double d, char c) {
        boolean z = false;
        short s = -3;
        long untouched = l * 3;
        int[] array = {1, 2, 3};
        Object none = null;
        { double dead = d * 2; l += (long) dead; }
        { Object reused = "slot"; b += reused.hashCode(); }
        for (int i = 0; i < N; i++) {
            b += i; s ^= i; c += 3; z = !z; l = l * 31 + i; f += 0.25f; d = d * 0.999 + i;
            array[i % 3] += b;
            if (i == N - 5) System.gc();
        }
        return z + " " + b + " " + s + " " + (int) c + " " + l + " " + untouched + " " + f + " " + Double.toHexString(d) + " " + ref + " " + none + " " + array[2];
    }

    synchronized String monitors(Object outer) {
        long sum = 0;
        String held;
        synchronized (outer) {
            synchronized (this) {
                for (int i = 0; i < N; i++) synchronized (outer) { sum += i ^ sum >> 3; }
            }
            held = Thread.holdsLock(this) + " " + Thread.holdsLock(outer);
        }
        return sum + " " + held + " " + Thread.holdsLock(outer);
    }

    /** The first lock was taken by the interpreter; the later ones are on objects that compiled code could remove. */
    static long freshLocks() {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            int[] lock = {round};
            synchronized (lock) {
                for (int i = 0; i < N; i++) lock[0] += i;
            }
            sum += lock[0];
        }
        return sum;
    }

    static long leavesByException(Object lock) {
        long progress = 0;
        try {
            synchronized (lock) {
                for (int i = N; ; i--) progress += N / i;
            }
        } catch (ArithmeticException e) {
            return Thread.holdsLock(lock) ? -1 : progress;
        }
    }

    static long innermostFirst() {
        long sum = 0;
        for (int a = 0; a < 3; a++) {
            double scale = a + 0.5;
            for (long b = 5; b > 3; b--) {
                int c = 0;
                do sum += (long) (c * scale) ^ b; while (++c < N / 2);
                sum = Long.rotateLeft(sum, a + 1);
            }
        }
        return sum;
    }

    static long inHandlerAndFinally() {
        long sum = 1;
        try {
            try {
                throw new IllegalStateException("pending");
            } finally {
                for (int i = 0; i < N; i++) sum += sum >>> 7 ^ i;
            }
        } catch (IllegalStateException e) {
            for (int i = 0; i < N; i++) sum += e.getMessage().charAt(i % 7);
        }
        return sum;
    }

    /** Two locals name one object on entry, which nothing in the loop reveals. */
    static int aliasedOnEntry(boolean same) {
        int[] a = new int[1], b = same ? a : new int[1];
        for (int i = 0; i < N; i++) { a[0] += 2; b[0]--; }
        return a[0];
    }

    static long recursive(int depth) {
        long sum = depth;
        for (int i = 0; i < N / 2; i++) sum += i == N / 4 && depth > 0 ? recursive(depth - 1) : i & depth;
        return sum;
    }

    static class Initialiser {
        static long total;
        static final long AFTER;
        static long peek() { return AFTER + 1; }
        static { for (int i = 0; i < N; i++) total += peek(); AFTER = 41; for (int i = 0; i < N; i++) total += peek(); }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("kinds " + everyKind((byte) -5, 1L << 40, 1.5f, new StringBuilder("ref"), -2.25, 'x'));
        OnStackReplacement self = new OnStackReplacement();
        Object lock = new Object();
        System.out.println("monitors " + self.monitors(lock));
        System.out.println("fresh locks " + freshLocks());
        System.out.println("exception " + leavesByException(lock));
        Thread other = new Thread(() -> { synchronized (self) { synchronized (lock) { System.out.println("released"); } } });
        other.start();
        other.join();
        System.out.println("nested " + innermostFirst());
        System.out.println("handlers " + inHandlerAndFinally());
        System.out.println("aliases " + aliasedOnEntry(true) + " " + aliasedOnEntry(false));
        System.out.println("recursive " + recursive(3));
        System.out.println("initialiser " + Initialiser.total + " " + Initialiser.peek());
    }
}
