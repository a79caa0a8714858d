//: options -Xmx64m
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.IntUnaryOperator;

/** Defines, runs and drops loaders. With a count as its argument, it also reports resident memory on the way. */
public class LoaderChurn {
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = new int[64];

        public int applyAsInt(int n) {
            int sum = 0;
            for (int i = 0; i < n; i++) sum += TABLE[i & 63]++;
            return sum;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = LoaderChurn.class.getResourceAsStream("LoaderChurn$Plugin.class")) {
            for (int next; (next = in.read()) >= 0; ) bytes.write(next);
        }
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 5000;
        WeakReference<Class<?>> first = null;
        long sum = 0;
        for (int i = 1; i <= count; i++) {
            Class<?> type = new Loader().define(bytes.toByteArray());
            if (first == null) first = new WeakReference<>(type);
            // One in a hundred runs long enough to be compiled.
            sum += ((IntUnaryOperator) type.getConstructor().newInstance()).applyAsInt(i % 100 == 0 ? 200_000 : 100);
            if (args.length > 0 && i % (count / 10) == 0) {
                System.err.println(i + " " + Files.readAllLines(Paths.get("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS")).findAny().get());
            }
        }
        System.gc();
        System.out.println(sum + " " + (first.get() == null));
    }
}
