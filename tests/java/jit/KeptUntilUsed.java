// Compiled code keeps an object alive up to a fence after a loop or in a handler, and for as long as it holds its lock.
//: jdks 11 17 21 25
//: options -Xbatch
//: compiled KeptUntilUsed.fencedInFinally KeptUntilUsed.fencedNew KeptUntilUsed.locked
//: stress 5000
import java.lang.ref.*;

public class KeptUntilUsed {
    static final RuntimeException FAILURE = new RuntimeException();
    static final Runnable[] WORK = {() -> {}, () -> {}, () -> { throw FAILURE; }, KeptUntilUsed::collect};
    static WeakReference<Object> watcher;
    static int early;

    static void collect() {
        System.gc();
        if (watcher.get() == null) early++;
    }

    static Object watched() {
        Object resource = new Object();
        watcher = new WeakReference<>(resource);
        return resource;
    }

    static void fencedInFinally(Runnable action) {
        Object resource = watched();
        try {
            action.run();
        } finally {
            Reference.reachabilityFence(resource);
        }
    }

    /** The fenced object never escapes, and alone holds the one that is watched. */
    static void fencedNew(Runnable action) {
        Object[] owner = {watched()};
        for (int i = 0; i < 2; i++) action.run();
        Reference.reachabilityFence(owner);
    }

    static void locked(Runnable action) {
        synchronized (watched()) {
            action.run();
        }
    }

    static void run(String name) {
        early = 0;
        for (int i = 0; i < 4000; i++) {
            Runnable action = WORK[i % 800 == 0 ? 3 : i % 3];
            try {
                if (name.equals("in finally")) fencedInFinally(action);
                else if (name.equals("new owner")) fencedNew(action);
                else locked(action);
            } catch (RuntimeException e) {
                if (e != FAILURE) throw e;
            }
        }
        System.out.println(name + ": collected early " + early);
    }

    public static void main(String[] args) {
        run("in finally");
        run("new owner");
        run("locked");
    }
}
