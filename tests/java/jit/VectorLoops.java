// Loops that are unrolled or vectorised, on every length and overlap, and the library methods that have native routines.
//: options -Xbatch
//: compiled VectorLoops.shift VectorLoops.reduce
//: stress 5000
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;

public class VectorLoops {
    static void shift(int[] to, int[] from, int at, int start, int count) { for (int i = 0; i < count; i++) to[at + i] = from[start + i] * 3 + (to[at + i] >>> 5); }
    static void narrow(byte[] b, short[] s, int n) {
        for (int i = 1; i < b.length; i++) b[i] = (byte) (b[i] + b[i - 1] ^ n);
        for (int i = 0; i < s.length; i++) s[i] = (short) (s[i] * n - 77);
        for (int i = 0; i < b.length; i++) b[i] = (byte) (-b[i] + n);
    }
    static void floats(float[] f, double[] d, double x) {
        for (int i = 0; i < f.length; i++) f[i] = -f[i] / 3f + 1f;
        for (int i = 0; i <= d.length - 1; i++) d[i] = Math.sqrt(Math.abs(d[i] * x)) - d[i];
    }
    static long reduce(int[] a, long[] l, int seed) {
        int sum = seed, least = seed, all = ~seed;
        long mixed = seed;
        for (int i = 0; i < a.length; i++) { sum += a[i] << seed; least = Math.min(least, a[i]); all &= a[i] | 0xff0; }
        for (int i = 0; i < l.length; i++) mixed ^= l[i] * l[i] >> 7;
        return sum + 3L * least + all + mixed;
    }
    static int stride(int[] a, int first, int limit, int step) { int n = 0; for (int i = first; i <= limit && step != 0; i += step) n = n * 3 + a[i & 7]; return n; }

    public static void main(String[] args) throws Exception {
        Random random = new Random(4);
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        long hash = 0;
        for (int round = 0; round < 12_000; round++) {
            int length = 20 + random.nextInt(50);
            int[] a = random.ints(length).toArray(), b = round % 3 == 0 ? a.clone() : a;
            try { shift(a, b, random.nextInt(9), random.nextInt(9), length - (round > 11_000 ? 6 : 8)); } catch (IndexOutOfBoundsException e) { hash++; }
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            short[] shorts = new short[length];
            float[] floats = new float[length];
            for (int i = 0; i < length; i++) floats[i] = shorts[i] = (short) a[i];
            double[] doubles = random.doubles(length).toArray();
            narrow(bytes, shorts, round);
            floats(floats, doubles, round % 7 == 0 ? Double.NaN : round % 5 - 2);
            hash = hash * 31 + reduce(a, random.longs(length).toArray(), round) + Arrays.deepHashCode(new Object[] {a, bytes, shorts, floats, doubles});
            hash += stride(a, Integer.MAX_VALUE - 200, Integer.MAX_VALUE - 9, 1 + round % 9) + stride(a, 5, 4, -3);
            String text = new String(bytes, StandardCharsets.ISO_8859_1) + "needle";
            hash += text.indexOf('n', round % 90 - 5) + text.indexOf("ne", round % 90 - 5) + text.indexOf(round) + Arrays.hashCode(text.toCharArray());
            hash += text.substring(length - round % 2).getBytes(StandardCharsets.UTF_8).length + Double.hashCode(StrictMath.sin(round) + StrictMath.atan2(round, 3));
            digest.update(bytes);
        }
        System.out.println(hash + " " + Arrays.toString(digest.digest()));
    }
}
