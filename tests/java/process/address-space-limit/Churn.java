import java.util.*;

/** Grows every space of the heap. */
public class Churn {
    public static void main(String[] args) {
        Deque<byte[]> kept = new ArrayDeque<>();
        long total = 0;
        for (int i = 0; i < 100_000; i++) {
            kept.add(new byte[i % 5000 == 0 ? 2 << 20 : 1000]);
            if (kept.size() > 30_000) total += kept.remove().length;
        }
        System.out.println(total);
    }
}
