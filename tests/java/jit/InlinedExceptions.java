// Exceptions out of inlined frames keep their order, handler, message, stack trace and the locals the handler sees.
//: options -Xbatch -XX:-OmitStackTraceInFastThrow
//: compiled InlinedExceptions.top InlinedExceptions.invariant InlinedExceptions.relay
//: stress 5000
public class InlinedExceptions {
    static class Box {
        int value = 3;
        int[] data = {1, 2, 3};
        Object payload = "text";

        synchronized int read(int index) {
            return data[index] / value
                + ((String) payload).length();
        }
    }

    static int cleanups, stage;

    static int leaf(Box box, int index) {
        if (index == 99) throw new IllegalArgumentException("explicit");
        return box.read(index);
    }

    static int middle(Box box, int index) {
        try {
            return leaf(box, index) + 1;
        } catch (UnsupportedOperationException e) {
            return -1;
        } finally {
            cleanups++;
        }
    }

    static String top(Box box, int index) {
        long local = 1;
        try {
            local = 2;
            local += middle(box, 0);
            local *= 100;
            local += middle(box, index);
            return null;
        } catch (RuntimeException e) {
            StringBuilder text = new StringBuilder(e + " local " + local + " locked " + (box != null && Thread.holdsLock(box)));
            for (StackTraceElement frame : e.getStackTrace()) text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
            return text.toString();
        }
    }

    /** Every operation that can throw is loop-invariant; none may move above another, a store, the try, or an empty loop. */
    static String invariant(int n, int[] array, int index, Integer divisor, Object text) {
        int local = 0, sum = 0;
        stage = 0;
        for (int i = 0; i < n; i++) {
            try {
                local = 1; stage++;
                sum += array[index];
                local = 2; stage++;
                int unused = 1000 / divisor;
                local = 3; stage++;
                String unread = (String) text;
                local = 4; stage++;
                int[] dropped = new int[divisor];
            } catch (RuntimeException e) {
                return e.getClass().getSimpleName() + " at " + i + " local " + local + " stage " + stage + " sum " + sum;
            }
        }
        return null;
    }

    static final RuntimeException SIGNAL = new RuntimeException("signal");
    static int signal(int i) { if (i % 3 == 0) throw SIGNAL; return i; }
    static int relay(int i) { try { return signal(i) + signal(i >> 1); } finally { cleanups++; } }

    public static void main(String[] args) {
        Box good = new Box(), zero = new Box(), empty = new Box(), wrong = new Box();
        zero.value = 0;
        empty.data = null;
        wrong.payload = 1;
        Box[] boxes = {good, good, null, zero, empty, wrong};
        int[] one = {7};
        Object[][] bad = {{0, null, 9, 0, 1}, {5, null, 9, 0, 1}, {5, one, 9, 0, 1}, {5, one, 0, null, 1}, {5, one, 0, 0, 1}, {5, one, 0, -1, 1}, {5, one, 0, -1, "x"}};
        for (int round = 0; round < 14; round++) {
            for (int i = 0; i < 20_000; i++) {
                if (top(good, i % 3) != null || invariant(4, one, 0, 2, "x") != null) System.out.println("unexpected");
            }
            System.out.println(top(boxes[round % 6], round % 6 == 0 ? 99 : 3));
            Object[] b = bad[round % 7];
            System.out.println(invariant((Integer) b[0], (int[]) b[1], (Integer) b[2], (Integer) b[3], b[4]));
        }
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            try { sum += relay(i); } catch (RuntimeException e) { sum ^= e == SIGNAL ? i : -1; }
        }
        System.out.println(sum + " cleanups " + cleanups);
    }
}
