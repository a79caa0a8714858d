// Objects that escape only on some paths, meet at merges, are small arrays or are locked, keep their identity, their
// contents and their locks, also when compiled code is left in their midst.
//: options -Xbatch
//: compiled PartialEscapes.sometimes PartialEscapes.merged PartialEscapes.locked
//: stress
import java.util.*;

public class PartialEscapes {
    static class Pair {
        int a;
        double b;
        Pair next;
        Pair(int a, double b) { this.a = a; this.b = b; }
        synchronized int bump() { return ++a; }
    }
    static Pair escaped, again;
    static final Pair SHARED = new Pair(0, 0);

    static double sometimes(int i) {
        Pair outer = new Pair(i, 0.5), inner = new Pair(-i, 1.5);
        outer.next = inner;
        inner.next = outer;
        if (i % 16 == 0) {
            escaped = inner;
            again = outer;
            touch();
        }
        outer.a += 3;
        return outer.a + inner.a + inner.b + (escaped == inner ? 100 : 0);
    }

    static void touch() { if (escaped.next == again) again.a *= 2; }

    static double merged(int i, boolean surprise) {
        Pair first = new Pair(i, 1), chosen = i % 2 == 0 ? first : new Pair(2, i);
        Pair sum = new Pair(0, 0);
        for (int k = 0; k < i % 4; k++) sum = new Pair(sum.a + chosen.a, sum.b + k);
        chosen.a++;
        if (surprise) escaped = sum;
        Pair any = i % 3 == 0 ? null : i % 3 == 1 ? SHARED : new Pair(7, 7);
        return first.a + chosen.b + sum.a + sum.b + (chosen == first ? 10 : 0) + (any == null ? 0 : ++any.a);
    }

    static long arrays(int i, int index) {
        byte[] bytes = {(byte) i, (byte) (i >> 3), -1};
        char[] chars = {(char) -i, 'x'};
        Object[] objects = {bytes, chars, null};
        long[] longs = new long[2];
        longs[1] += bytes[0] + chars[0] + ((byte[]) objects[0])[1];
        if (index != 0) return longs[index] + Arrays.deepHashCode(objects);
        return longs[0] + longs[1] + objects.length;
    }

    static int locked(int i, boolean surprise) throws InterruptedException {
        Pair own = new Pair(i, 0);
        synchronized (own) {
            own.bump();
            synchronized (own) {
                if (surprise) {
                    own.wait(1);
                    own.notifyAll();
                    escaped = own;
                    if (Thread.holdsLock(own)) own.a += 1000;
                }
            }
        }
        return own.bump() + SHARED.bump() + SHARED.bump() + (Thread.holdsLock(SHARED) || Thread.holdsLock(escaped) ? -1 : 0);
    }

    public static void main(String[] args) throws Exception {
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            boolean surprise = i > 6000 && i % 1500 == 0;
            sum += sometimes(i) + merged(i, surprise) + arrays(i, surprise ? 1 : 0) + locked(i, surprise) + escaped.a + again.a;
            if (i % 4000 == 3999) System.out.println(sum);
        }
        Thread other = new Thread(() -> { for (int i = 0; i < 20_000; i++) { SHARED.bump(); SHARED.bump(); } });
        other.start();
        for (int i = 0; i < 20_000; i++) locked(i, false);
        other.join();
        System.out.println(SHARED.a);
    }
}
