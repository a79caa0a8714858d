// Threads look at each other one at a time, while others start, end, collect and pass a lock around.
//: stress 20000
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

public class Handshakes {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
    static final Object LOCK = new Object();
    static final AtomicInteger WRONG = new AtomicInteger();
    // HotSpot can name a monitor's owner from another moment than the rest of its answer.
    static final boolean OWNERS_ARE_EXACT = System.getProperty("java.vm.name").contains("rjit");
    static volatile boolean done;
    static volatile Object garbage;

    static void contend(int depth) {
        if (depth > 0) {
            contend(depth - 1);
            return;
        }
        synchronized (LOCK) {
            garbage = new int[200];
        }
    }

    static void look(List<Thread> workers) {
        long[] ids = workers.stream().mapToLong(Thread::getId).toArray();
        for (int round = 0; round < 150; round++) {
            for (Thread worker : workers) {
                StackTraceElement[] trace = worker.getStackTrace();
                if (!trace[trace.length - 1].getMethodName().equals("run")) WRONG.incrementAndGet();
                ThreadInfo info = BEAN.getThreadInfo(worker.getId(), 3);
                if (info.getStackTrace().length > 3) WRONG.incrementAndGet();
                if (OWNERS_ARE_EXACT && info.getLockOwnerId() == worker.getId()) WRONG.incrementAndGet();
            }
            // Those asked for together are seen at one moment.
            int owners = 0;
            for (ThreadInfo info : BEAN.getThreadInfo(ids, true, false)) {
                boolean isWaiting = info.getThreadState() == Thread.State.BLOCKED;
                if (!isWaiting && info.getLockedMonitors().length > 0) owners++;
            }
            if (OWNERS_ARE_EXACT && owners > 1) WRONG.incrementAndGet();
            Thread brief = new Thread(() -> garbage = new int[1000]);
            brief.start();
            brief.getStackTrace();
            BEAN.getThreadInfo(brief.getId());
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> workers = new ArrayList<>();
        CountDownLatch started = new CountDownLatch(3);
        for (int i = 0; i < 3; i++) {
            workers.add(new Thread(() -> {
                started.countDown();
                while (!done) contend(5);
            }));
        }
        workers.forEach(Thread::start);
        started.await();
        Thread other = new Thread(() -> look(workers));
        other.start();
        look(workers);
        other.join();

        synchronized (LOCK) {
            Thread worker = workers.get(0);
            while (worker.getState() != Thread.State.BLOCKED) Thread.yield();
            System.out.println("owner: " + BEAN.getThreadInfo(worker.getId()).getLockOwnerName());
        }
        done = true;
        for (Thread worker : workers) worker.join();
        System.out.println("wrong: " + WRONG + ", ended: " + BEAN.getThreadInfo(workers.get(0).getId()));
    }
}
