// Copies, fills, clones and allocations of many megabytes are right although collections move their arrays meanwhile.
//: options -Xbatch -Xmx128m
//: compiled LongRoutines.shift
//: stress 5000
import java.lang.reflect.Field;
import java.nio.*;
import java.util.Arrays;
import sun.misc.Unsafe;

public class LongRoutines {
    static final int LENGTH = 300_001;
    static volatile boolean done;
    static volatile Object garbage;

    static void shift(Object array, int from, int to, int count) { System.arraycopy(array, from, array, to, count); }

    /** Lies behind garbage, so that the next collection moves it. */
    static int[] numbers() {
        garbage = new int[LENGTH];
        int[] numbers = new int[LENGTH];
        for (int i = 0; i < LENGTH; i++) numbers[i] = i * 31;
        garbage = null;
        return numbers;
    }

    static long round(Unsafe unsafe, int distance) {
        int[] up = numbers(), down = up.clone(), raw = up.clone();
        shift(up, 0, distance, LENGTH - distance);
        shift(down, distance, 0, LENGTH - distance);
        long base = unsafe.arrayBaseOffset(int[].class), bytes = 4L * (LENGTH - distance);
        unsafe.copyMemory(raw, base, raw, base + 4L * distance, bytes);
        unsafe.copyMemory(raw, base + 4, raw, base, bytes);
        unsafe.setMemory(raw, base + 5, bytes / 2, (byte) distance);
        IntBuffer swapped = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(up);
        long sum = Arrays.hashCode(up) + 3L * Arrays.hashCode(down) + 5L * Arrays.hashCode(raw) + ((IntBuffer) swapped.flip()).hashCode();

        Object[] objects = new Object[LENGTH];
        for (Object element : objects) if (element != null) throw new AssertionError("not zeroed");
        for (int i = 0; i < LENGTH; i += 100) objects[i] = i;
        shift(objects, 0, distance, LENGTH - distance);
        Object[] copy = objects.clone();
        copy[LENGTH - 1000] = "no number";
        Integer[] checked = new Integer[LENGTH];
        try {
            System.arraycopy(copy, 0, checked, 0, LENGTH);
        } catch (ArrayStoreException e) {
            sum += Arrays.hashCode(objects) + 7L * Arrays.hashCode(checked);
        }
        for (long element : new long[LENGTH]) sum += element;
        return sum + new byte[300][30][3][].length;
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        for (int i = 0; i < 3000; i++) shift(new int[3], 0, 1, 2);
        Thread collector = new Thread(() -> {
            while (!done) {
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            }
        });
        collector.setDaemon(true);
        collector.start();
        for (int distance : new int[] {1, 65_536, 200_000}) System.out.println(distance + " " + round((Unsafe) field.get(null), distance));
        done = true;
    }
}
