// Allocation is counted to the byte: for this thread, for another, across collections, and in total once a thread has ended.
//: jdks 17 21 25
//: options -Xmx32m
//: modes tiered
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Semaphore;

public class AllocatedBytes {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final long[] ORIGINAL = new long[11];
    static volatile Object sink;

    static void make(int count) {
        for (int i = 0; i < count; i++) {
            sink = new long[3];
            sink = ORIGINAL.clone();
        }
    }

    static long bytesFor(int count) {
        long id = Thread.currentThread().getId();
        long before = THREADS.getThreadAllocatedBytes(id);
        make(count);
        return THREADS.getThreadAllocatedBytes(id) - before;
    }

    static long total() throws Exception {
        return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(THREADS.getObjectName(), "TotalThreadAllocatedBytes");
    }

    public static void main(String[] args) throws Exception {
        bytesFor(1);
        long overhead = bytesFor(0);
        System.out.println("one: " + (bytesFor(1) - overhead));
        // `java` counts a little more while it compiles.
        System.out.println("each of many: " + (bytesFor(1_000_000) - overhead + 500_000) / 1_000_000);

        Semaphore go = new Semaphore(0), done = new Semaphore(0);
        Thread other = new Thread(() -> {
            make(7);
            done.release();
            go.acquireUninterruptibly();
            make(100_000);
        });
        other.start();
        done.acquire();
        System.out.println("another thread, under a kilobyte more: " + (THREADS.getThreadAllocatedBytes(other.getId()) - 7 * 144 < 1000));
        total();
        long before = total();
        go.release();
        other.join();
        Thread.sleep(50);
        System.out.println("the total, in megabytes: " + (total() - before) / 1_000_000);
    }
}
