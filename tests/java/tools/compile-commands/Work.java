import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** An object is only made if the method that it is passed to stays a call. */
public class Work {
    int value;

    static int read(Work work) { return work.value; }

    static int loop() {
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum += read(new Work());
        return sum;
    }

    public static void main(String[] args) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId(), before = 0;
        for (int i = 0; i < 3000; i++) {
            before = threads.getThreadAllocatedBytes(id);
            loop();
        }
        System.out.println("objects are made: " + (threads.getThreadAllocatedBytes(id) - before > 10_000));
    }
}
