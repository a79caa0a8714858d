//: jdks 11 17 21 25
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;

/** Damages valid class files at random and prints the verdict on each. Arguments: how many, and a seed. */
public class Mutants {
    /** Bytes changed in each mutant. */
    static final int CHANGES = Integer.getInteger("changes", 1);

    public static class Numbers {
        static final long BIG = 1L << 40;
        private double scale = 1.5;

        long mix(int a, long b, float c) {
            for (int i = 0; i < a; i++) {
                switch (i & 7) {
                    case 1: b += BIG; break;
                    case 2: b ^= (long) (c * scale); break;
                    case 3: continue;
                    default: b = b > 0 ? b << i : -b;
                }
            }
            int[][] grid = new int[2][a];
            return b + grid[1][0]++;
        }
    }

    public static class Objects extends ArrayList<String> implements Serializable, Cloneable {
        private Object last;

        Objects(boolean small) {
            super(small ? 1 : 100);
        }

        synchronized CharSequence pick(List<String> from, Object other) throws IOException {
            CharSequence text = other instanceof String ? (String) other : new StringBuilder(size() > 2 ? "a" : "b");
            try {
                synchronized (from) {
                    last = from.get(modCount);
                }
            } catch (IllegalStateException | ArithmeticException e) {
                throw new IOException(e);
            } finally {
                super.clear();
            }
            return text;
        }
    }

    public interface Shapes extends Comparable<Shapes> {
        String NAME = "shape";

        default IntSupplier counter(int start) {
            return () -> start + hashCode();
        }
    }

    static class Loader extends ClassLoader {
        Loader() {
            super(null);
        }

        String verdict(String name, byte[] bytes) {
            String stage = "define";
            try {
                Class<?> defined = defineClass(name, bytes, 0, bytes.length);
                stage = "link";
                defined.getFields();
                return "accepted";
            } catch (LinkageError | SecurityException e) {
                return stage + " " + e.getClass().getSimpleName() + " | " + text(e);
            }
        }
    }

    /** Updates of one JDK differ on how to report a jump beyond any method's end. */
    static String text(Throwable error) {
        String text = String.valueOf(error.getMessage()).replace('\n', ' ');
        return text.matches("(Illegal target of jump or branch .bci|Expecting a stackmap frame at branch target -?\\d{5}).*") ? "a far jump" : text;
    }

    static byte[] bytesOf(Class<?> type) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        try (InputStream in = Mutants.class.getResourceAsStream(type.getName() + ".class")) {
            for (int next; (next = in.read()) >= 0; ) all.write(next);
        }
        return all.toByteArray();
    }

    static byte[] mutate(byte[] original, Random random) {
        byte[] bytes = original.clone();
        if (random.nextInt(4) == 0) bytes[7] = (byte) (49 + random.nextInt(2));
        for (int left = CHANGES; left > 0; left--) {
            // The methods lie in the second half, and have more ways to be wrong.
            int from = random.nextInt(3) == 0 ? 8 : bytes.length / 2;
            int at = from + random.nextInt(bytes.length - from);
            switch (random.nextInt(4)) {
                case 0: bytes[at] = (byte) random.nextInt(256); break;
                case 1: bytes[at] ^= 1 << random.nextInt(8); break;
                case 2: bytes[at] += random.nextBoolean() ? 1 : -1; break;
                default: bytes[at] = bytes[from + random.nextInt(bytes.length - from)];
            }
        }
        return random.nextInt(100) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }

    public static void main(String[] args) throws IOException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1500;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        Class<?>[] types = {Numbers.class, Objects.class, Shapes.class};
        byte[][] originals = {bytesOf(types[0]), bytesOf(types[1]), bytesOf(types[2])};
        for (int i = 0; i < count; i++) {
            System.out.println(i + " " + new Loader().verdict(types[i % 3].getName(), mutate(originals[i % 3], random)));
        }
    }
}
