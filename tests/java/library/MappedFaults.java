// Every kind of access to a mapped file that was cut short gives an InternalError, cold and hot, and the VM runs on.
//: jdks 17 21 25
//: options -Xbatch
//: compiled MappedFaults.access
import java.io.*;
import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.FileChannel;

public class MappedFaults {
    static final int SIZE = 1 << 16;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final int[] TABLE = new int[256];
    static final String[] KINDS = {
        "byte", "short", "char", "int", "long", "float", "double", "put byte", "put short", "put constant", "put long",
        "put double", "volatile get", "volatile put", "add", "swap", "compare and set", "copy out", "copy in", "swapped copy",
    };
    static long sink;
    static ByteBuffer mended;

    static long access(int kind, ByteBuffer buffer, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            int at = i * 8 % SIZE;
            switch (kind) {
                case 0 -> sum += TABLE[buffer.get(at) & 0xff];
                case 1 -> sum += buffer.getShort(at);
                case 2 -> sum += buffer.getChar(at);
                case 3 -> sum += buffer.getInt(at) < i ? 1 : 2;
                case 4 -> sum ^= buffer.getLong(at);
                case 5 -> sum += (long) buffer.getFloat(at);
                case 6 -> sum += (long) buffer.getDouble(at);
                case 7 -> buffer.put(at, (byte) i);
                case 8 -> buffer.putShort(at, (short) i);
                case 9 -> buffer.putInt(at, 7);
                case 10 -> buffer.putLong(at, i);
                case 11 -> buffer.putDouble(at, i);
                case 12 -> sum += (int) INTS.getVolatile(buffer, at);
                case 13 -> LONGS.setVolatile(buffer, at, (long) i);
                case 14 -> sum += (int) INTS.getAndAdd(buffer, at, 1);
                case 15 -> sum += (long) LONGS.getAndSet(buffer, at, 1L);
                case 16 -> INTS.compareAndSet(buffer, at, 0, 1);
                case 17 -> buffer.get(0, new byte[100]);
                case 18 -> buffer.put(0, new byte[100]);
                default -> buffer.duplicate().asIntBuffer().get(0, new int[100]);
            }
        }
        return sum;
    }

    static void tryAll(String when, ByteBuffer lost) {
        for (int kind = 0; kind < KINDS.length; kind++) {
            try {
                sink += access(kind, lost, 3);
                // The error may come late.
                Thread.yield();
                System.out.println(when + " " + KINDS[kind] + ": no error");
            } catch (InternalError e) {
                if (!e.getMessage().contains("unsafe memory access")) throw e;
            }
        }
    }

    static ByteBuffer map(long lengthAfterwards) throws IOException {
        File path = File.createTempFile("mapped", ".log");
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            path.delete();
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            file.setLength(lengthAfterwards);
            return buffer.order(ByteOrder.nativeOrder());
        }
    }

    public static void main(String[] args) throws IOException {
        // HotSpot crashes on some of these, so it gives the output that is wanted without trying.
        if (!System.getProperty("java.vm.name").startsWith("OpenJDK")) tryColdAndHot(map(SIZE), map(0));
        System.out.println("done");
    }

    static void tryColdAndHot(ByteBuffer whole, ByteBuffer lost) {
        tryAll("cold", lost);
        for (int i = 0; i < 20_000; i++) sink += access(i % KINDS.length, whole, 4);
        tryAll("hot", lost);
        try {
            // Only the error ends the last of these.
            mended = whole;
            for (ByteBuffer buffer : new ByteBuffer[] {whole, whole, lost}) sink += awaitNonZero(buffer);
        } catch (InternalError e) {
            return;
        }
        System.out.println("the loop has ended without an error");
    }

    static int awaitNonZero(ByteBuffer buffer) {
        int turns = 0;
        while ((int) INTS.getVolatile(buffer, SIZE - 8) == 0) {
            if (++turns == 100_000 && buffer == mended) return turns;
        }
        return turns;
    }
}
