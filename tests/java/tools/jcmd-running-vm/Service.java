import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

public class Service {
    static class Order { long id; }
    static class Litter {}
    static class Ledger {}
    static class Shelf {}
    static final List<Order> ORDERS = new ArrayList<>();
    static final ReentrantLock LOCK = new ReentrantLock();
    static Object doomed = new Object();
    static volatile long rounds;
    static volatile int inside;

    static Thread start(String name, Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Object lockBoth(Object first, Object second, CountDownLatch both) throws Exception {
        synchronized (first) {
            both.countDown();
            both.await();
            synchronized (second) { return null; }
        }
    }

    static Object sleepLocked(ReentrantLock lock) throws Exception {
        lock.lock();
        Thread.sleep(Long.MAX_VALUE);
        return null;
    }

    static Object spin() { for (;;) rounds++; }
    static void until(Thread thread, Thread.State state) throws Exception { while (thread.getState() != state) Thread.sleep(5); }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1234; i++) ORDERS.add(new Order());
        for (int i = 0; i < 500; i++) new Litter();
        Object ledger = new Ledger(), shelf = new Shelf();
        CountDownLatch both = new CountDownLatch(2);
        Thread left = start("left", () -> lockBoth(ledger, shelf, both)), right = start("right", () -> lockBoth(shelf, ledger, both));
        until(left, Thread.State.BLOCKED);
        until(right, Thread.State.BLOCKED);
        until(start("sleeper", () -> sleepLocked(LOCK)), Thread.State.TIMED_WAITING);
        start("spinner", Service::spin);
        while (rounds < 1_000_000) Thread.sleep(5);
        System.setProperty("shop.late", "set while running");
        WeakReference<Object> weak = new WeakReference<>(doomed);
        System.gc();
        doomed = null;
        System.out.println(System.getProperty("java.vm.name") + " version " + System.getProperty("java.vm.version"));
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); in.nextLine()) System.out.println("cleared " + (weak.get() == null));
    }
}
