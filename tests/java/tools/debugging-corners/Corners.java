import java.util.concurrent.CyclicBarrier;

public class Corners {
    static final Object ENTERED = new Object(), AWAITED = new Object();
    static int port;

    static class Job { static void run() {} }
    static class Settings { static int loaded = load(); }
    static class Fresh { static int made = 1; }
    static class Id { public int hashCode() { return 1; } }
    record Key(Id id, int number) {}

    static int load() {
        port = 80;
        port++;
        return port;
    }

    static void raced() {}
    static void held() {}
    static void freed() {}

    static Object make() {
        return new Fresh();
    }

    interface Action { void run() throws Exception; }

    static Thread start(String name, Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        CyclicBarrier together = new CyclicBarrier(4);
        Thread[] racers = new Thread[4];
        for (int i = 0; i < 4; i++) racers[i] = start("racer", () -> { together.await(); Job.run(); });
        for (Thread racer : racers) racer.join();
        raced();
        int hash = Settings.loaded;
        make();
        hash += new Key(new Id(), 2).hashCode();

        Thread waiter = start("waiter", () -> { synchronized (AWAITED) { AWAITED.wait(); } });
        synchronized (ENTERED) {
            Thread blocked = start("blocked", () -> { synchronized (ENTERED) {} });
            while (blocked.getState() != Thread.State.BLOCKED || waiter.getState() != Thread.State.WAITING) Thread.sleep(2);
            held();
        }
        waiter.setUncaughtExceptionHandler((thread, e) -> {});
        waiter.interrupt();
        Thread.sleep(100);
        synchronized (ENTERED) {
            synchronized (AWAITED) { freed(); }
        }
        System.out.println("hash " + hash);
    }
}
