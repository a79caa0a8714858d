// Counted loops that run in strips take each value once, up to the ends of int, and let other threads collect.
//: jdks 11 17 21 25
//: options -Xbatch -Xmx64m -XX:+UseG1GC
//: compiled Strips.below Strips.upTo Strips.above Strips.downTo Strips.fill Strips.endless
//: stress 5000
public class Strips {
    static volatile long sink;
    static volatile byte[] garbage;

    static long below(int from, int to, int step) { long h = 0; for (int i = from; i < to; i += step) h = h * 31 + i; return h; }
    static long upTo(int from, int to, int step) { long h = 0; for (int i = from; i <= to; i += step) h = h * 31 + i; return h; }
    static long above(int from, int to) { long h = 0; for (int i = from; i > to; i--) h = h * 31 + i; return h; }
    static long downTo(int from, int to) { long h = 0; for (int i = from; i >= to; i -= 3) h = h * 31 + i; return h; }

    static int fill(int[] a, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += a[i] += n;
        return sum;
    }

    /** Each level is a counted loop, and the innermost is as cheap as a loop can be. */
    static long endless(int n) {
        long h = 0;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) h = h * 31 + j;
        return h;
    }

    public static void main(String[] args) throws Exception {
        int[] a = new int[40_000];
        long sum = 0;
        for (int i = 0; i < 1200; i++) {
            sum += below(i, i + 40, 1 + i % 2) + upTo(i, i + 40, 1 + i % 2) + above(i, i - 40) + downTo(i, i - 90);
            sum += fill(a, 40) + endless(16);
        }
        int max = Integer.MAX_VALUE, min = Integer.MIN_VALUE;
        for (int n = 0; n < 40_000; n += 1 + n / 7) {
            sum = sum * 7 + below(max - n, max, 1) + below(min, min + n, 3) + below(-n, n, 2) + below(n, -n, min);
            sum = sum * 7 + upTo(max - n - 5, max - 5, 5) + upTo(min, min + n, 1) + upTo(min + n + 1, min, -1 << 30);
            sum = sum * 7 + above(min + n, min) + above(max, max - n) + downTo(min + n + 3, min + 3) + downTo(max, max - n);
            sum = sum * 7 + fill(a, n);
        }
        System.out.println(sum + " " + below(min, max - (1 << 20), 1 << 19) + " " + java.util.Arrays.hashCode(a));

        Thread worker = new Thread(() -> sink = endless(max));
        worker.setDaemon(true);
        worker.start();
        for (int i = 0; i < 300_000; i++) garbage = new byte[1024];
        System.out.println("allocated beside the worker");
    }
}
