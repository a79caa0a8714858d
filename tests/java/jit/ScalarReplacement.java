// Objects that need no allocation on the hot path are rebuilt exactly (cycles, identity, locks, narrow fields) on the cold one.
//: options -Xbatch
//: compiled ScalarReplacement.cycle ScalarReplacement.locks ScalarReplacement.sharedByFrames ScalarReplacement.merged
//: compiled ScalarReplacement.carried ScalarReplacement.arrays ScalarReplacement.boxes ScalarReplacement.throughHandler
//: stress 5000
import java.util.Arrays;

public class ScalarReplacement {
    static class Base { byte b; long l; }
    static final class Cell extends Base {
        boolean z; char c; short s; int i; float f; double d;
        Cell next;
        Object other;

        Cell(int n) { b = (byte) n; l = (long) n << 33 | 1; z = n % 2 == 0; c = (char) -n; s = (short) (n * 77); i = n; f = n / 4f; d = -n / 8.0; }
        synchronized int locked(boolean cold) { i++; if (cold) report = "held " + Thread.holdsLock(this) + " " + this; return i; }
        @Override public String toString() { return b + "/" + l + "/" + z + "/" + (int) c + "/" + s + "/" + i + "/" + f + "/" + d; }
    }

    interface Scenario { long run(int n, boolean cold); }

    static String report;
    static Object leaked;

    static long cycle(int n, boolean cold) {
        Cell a = new Cell(n), b = new Cell(n + 1);
        Object[] holder = {a, b, a};
        a.next = b; b.next = a; a.other = holder; b.other = b;
        a.i += b.s;
        if (cold) {
            System.gc();
            report = a + " " + a.next + " " + (a.next.next == a) + " " + (b.other == b) + " " + (((Object[]) a.other)[2] == a) + " " + (a.other == holder);
            ((Cell) holder[1]).l = 5;
        }
        return a.i + b.l;
    }

    static long locks(int n, boolean cold) {
        Cell a = new Cell(n), b = new Cell(-n);
        long sum;
        synchronized (a) {
            sum = b.locked(cold) + a.i;
            if (cold) { a.notify(); leaked = a; report += " " + Thread.holdsLock(a) + " " + Thread.holdsLock(b); }
        }
        if (cold) report += " " + Thread.holdsLock(a);
        return sum;
    }

    static void deep(Cell cell, boolean cold) { cell.i *= 2; if (cold) { leaked = cell; ((Cell) leaked).i += 1000; } cell.s++; }
    static long sharedByFrames(int n, boolean cold) { Cell cell = new Cell(n); deep(cell, false); deep(cell, cold); report = cold ? cell + " " + (cell == leaked) : null; return cell.i + cell.s; }

    static long merged(int n, boolean cold) {
        Cell a = new Cell(1), b = new Cell(2), chosen = (n & 1) == 0 ? a : b;
        chosen.i += n;
        if (cold) report = a + " " + b + " " + (chosen == a);
        return a.i * 3L + b.i;
    }

    static long carried(int n, boolean cold) {
        Cell previous = new Cell(0), current = previous;
        for (int k = 1; k < 5; k++) {
            previous = current;
            current = new Cell(previous.i + n);
            previous.i = -k;
            if (cold && k == 3) report = previous + " " + current;
        }
        return previous.i + current.l;
    }

    static long arrays(int n, boolean cold) {
        byte[] bytes = {(byte) n, -1, 0, (byte) (n >> 8)};
        double[] doubles = {n, -0.0};
        Object[] refs = {"first", null, null};
        System.arraycopy(new Object[] {"second", null}, 0, refs, 1, 2);
        byte[] copy = bytes.clone();
        bytes[0]++;
        if (cold) report = Arrays.toString(bytes) + Arrays.toString(copy) + Arrays.toString(doubles) + Arrays.toString(refs);
        return bytes[0] - copy[0] + (long) doubles[0] + (refs[1] == null ? 0 : 10) + (refs[2] == null ? 0 : 100);
    }

    static long boxes(int n, boolean cold) {
        Integer small = n & 63;
        Long large = n * 1000L;
        if (cold) report = (small == Integer.valueOf(n & 63)) + " " + large;
        return small + large;
    }

    static long throughHandler(int n, boolean cold) {
        Cell cell = new Cell(n);
        try {
            cell.i = 1;
            cell.l /= cold ? 0 : 1;
            cell.i = 2;
        } catch (ArithmeticException e) {
            report = cell.toString();
        }
        return cell.i;
    }

    static void run(String name, Scenario scenario) {
        for (int round = 0; round < 2; round++) {
            long sum = 0;
            for (int n = 0; n < 40_000; n++) sum = sum * 3 + scenario.run(n, false);
            System.out.println(name + " " + sum + " " + scenario.run(40_200 + round, true) + " " + report);
        }
    }

    public static void main(String[] args) throws Exception {
        run("cycle", ScalarReplacement::cycle);
        run("locks", ScalarReplacement::locks);
        Thread other = new Thread(() -> { synchronized (leaked) { System.out.println("free " + leaked); } });
        other.start();
        other.join();
        run("frames", ScalarReplacement::sharedByFrames);
        run("merged", ScalarReplacement::merged);
        run("carried", ScalarReplacement::carried);
        run("arrays", ScalarReplacement::arrays);
        run("boxes", ScalarReplacement::boxes);
        run("handler", ScalarReplacement::throughHandler);
    }
}
