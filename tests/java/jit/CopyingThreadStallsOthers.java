// A loop whose few iterations are each a long copy does not keep the other threads from collecting garbage and finishing.
//: options -Xbatch -Xmx256m
//: compiled CopyingThreadStallsOthers.copy
import java.util.concurrent.CountDownLatch;

public class CopyingThreadStallsOthers {
    static volatile boolean done;
    static volatile int copies;

    static void copy(byte[] bytes, CountDownLatch started) {
        started.countDown();
        // Too few iterations for a poll that only comes with the counting of a loop's heat.
        for (copies = 0; copies < 250 && !done; copies++) System.arraycopy(bytes, 0, bytes, 1, bytes.length - 1);
    }

    static boolean collectsBeside(byte[] bytes) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        done = false;
        copies = 0;
        Thread worker = new Thread(() -> copy(bytes, started));
        worker.start();
        started.await();
        while (copies == 0) Thread.sleep(1);
        System.gc();
        boolean wasCopying = copies < 250;
        done = true;
        worker.join();
        return wasCopying;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = new byte[100 << 20];
        System.gc();
        System.out.println("collected beside a cold loop: " + collectsBeside(bytes));
        done = false;
        for (int i = 0; i < 1200; i++) copy(new byte[2], new CountDownLatch(1));
        System.out.println("collected beside a hot loop: " + collectsBeside(bytes));
    }
}
