import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class Ending {
    static native void setUp(boolean withThreads);

    static synchronized void release() {}

    static synchronized void holdLock(CountDownLatch held) {
        held.countDown();
        for (;;) LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("ending");
        boolean exits = args[0].equals("exit");
        // After System.exit, java never lets those threads go.
        setUp(!exits);
        CountDownLatch held = new CountDownLatch(1);
        Thread holder = new Thread(() -> holdLock(held));
        holder.setDaemon(true);
        holder.start();
        held.await();
        if (exits) System.exit(4);
    }
}
