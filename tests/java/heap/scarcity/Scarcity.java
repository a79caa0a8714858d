import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Phaser;

public class Scarcity {
    static native void pinForAWhile(byte[] array);
    static native boolean isPinned();

    static Object kept;

    /** These sizes waste the most room when they are promoted in turn. */
    static void promote() {
        List<byte[]> arrays = new ArrayList<>();
        for (int i = 0; i < 3000; i++) arrays.add(new byte[i % 2 == 0 ? 32_760 : 131_100]);
        System.out.println(arrays.size());
    }

    static void threads() throws Exception {
        Phaser start = new Phaser(1);
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                start.awaitAdvance(0);
                Object[] recent = new Object[16];
                for (int turn = 0; turn < 800; turn++) kept = recent[turn % recent.length] = new byte[600 << 10];
            });
            threads[i].start();
        }
        Path refusal = Files.createFile(Path.of("refuse-threads"));
        start.arrive();
        for (Thread thread : threads) thread.join();
        Files.delete(refusal);
        System.out.println("ended");
    }

    static void pin() throws Exception {
        System.loadLibrary("scarcity");
        kept = new byte[320 << 20];
        byte[] pinned = new byte[1 << 20];
        System.gc();
        new Thread(() -> pinForAWhile(pinned)).start();
        while (!isPinned()) Thread.sleep(1);
        kept = null;
        System.out.println(new byte[430 << 20].length);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "promote" -> promote();
            case "threads" -> threads();
            default -> pin();
        }
    }
}
