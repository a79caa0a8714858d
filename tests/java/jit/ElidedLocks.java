// A lock that was elided is taken when its compiled frame is left or frozen: tools then see it in the right frame, and no
// number of them overflows anything.
//: jdks 25
//: modes tiered
//: options -Xbatch -Xss1m
//: compiled ElidedLocks.outer ElidedLocks.descend
import java.lang.management.*;

public class ElidedLocks {
    static class Outer {}
    static class Inner {}
    static final Inner INNER = new Inner();
    static int count;

    static void show() {
        long[] self = {Thread.currentThread().threadId()};
        for (MonitorInfo lock : ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors())
            System.out.println(lock.getClassName() + " in " + lock.getLockedStackFrame().getMethodName());
    }

    static void inner(boolean shows) {
        synchronized (INNER) {
            if (shows) show();
            count++;
        }
    }

    static void outer(boolean shows) {
        synchronized (new Outer()) { inner(shows); }
    }

    static int descend(int depth) {
        synchronized (new Object()) {
            if (depth % 1000 == 0) Thread.yield();
            return depth == 0 ? 0 : descend(depth - 1) + 1;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 15_000; i++) outer(false);
        outer(true);
        Thread.startVirtualThread(() -> {
            for (int i = 0; i < 3000; i++) descend(10);
            System.out.println(descend(100_000));
        }).join();
    }
}
