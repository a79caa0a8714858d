// A virtual thread keeps no dropped argument alive while it is parked, nor once it runs again.
//: jdks 21 25
//: options -Xbatch
//: compiled ParkedReferences.pause
//: stress 5000
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;

public class ParkedReferences {
    static final Semaphore RESUME = new Semaphore(0);
    static volatile WeakReference<Object> watched;

    static String verdict() {
        for (int i = 0; i < 5 && watched.get() != null; i++) System.gc();
        return watched.get() == null ? "collected" : "kept";
    }

    static int pause(Object dropped, String kept, boolean isLong) {
        watched = new WeakReference<>(dropped);
        dropped = null;
        if (isLong) RESUME.acquireUninterruptibly();
        else Thread.yield();
        return kept.length();
    }

    static void waitOn(Object monitor) throws InterruptedException {
        watched = new WeakReference<>(monitor);
        synchronized (monitor) {
            monitor.wait(1);
        }
    }

    static void parked(String name) throws InterruptedException {
        watched = null;
        Thread thread = Thread.startVirtualThread(() -> System.out.println(pause(new Object(), new String(name), true)));
        while (watched == null || thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.out.println(name + ": " + verdict());
        RESUME.release();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        parked("cold");
        Thread.startVirtualThread(() -> {
            for (int i = 0; i < 3000; i++) pause(new Object(), "", false);
        }).join();
        parked("hot");
        Thread.startVirtualThread(() -> {
            try {
                waitOn(new Object());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("monitor waited on: " + verdict());
        }).join();
    }
}
