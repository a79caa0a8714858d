// Compiled loops read anew through opaque accesses, across fences, and from references that the collector clears.
//: jdks 17 21 25
//: options -Xbatch
//: compiled RereadsInLoops.opaque RereadsInLoops.acquireFence RereadsInLoops.referent RereadsInLoops.refersTo
//: stress 5000
import java.lang.invoke.*;
import java.lang.ref.*;
import java.util.concurrent.atomic.AtomicBoolean;

public class RereadsInLoops {
    static final AtomicBoolean READY = new AtomicBoolean();
    static boolean plain;
    static Object held;
    static Reference<Object> weak, phantom;

    // Each gives up after its turns, so that it can be made hot on both of its ways out.
    static void opaque(long turns) { while (!READY.getOpaque() && --turns != 0) {} }
    static void acquireFence(long turns) { while (!plain && --turns != 0) VarHandle.acquireFence(); }
    static void loadLoadFence(long turns) { while (!plain && --turns != 0) VarHandle.loadLoadFence(); }
    static void fullFence(long turns) { while (!plain && --turns != 0) VarHandle.fullFence(); }
    static void referent(long turns) { while (weak.get() != null && --turns != 0) {} }
    static void refersTo(long turns) { while (!phantom.refersTo(null) && --turns != 0) {} }

    static void set(boolean isReleased) {
        held = isReleased ? null : new Object();
        weak = new WeakReference<>(held);
        phantom = new PhantomReference<>(held, null);
        READY.set(plain = isReleased);
    }

    static void spin(String name, java.util.function.LongConsumer loop, Runnable release) throws InterruptedException {
        for (int i = 0; i < 4000; i++) {
            set(i % 2 == 0);
            loop.accept(5);
        }
        Thread thread = new Thread(() -> loop.accept(Long.MAX_VALUE));
        thread.setDaemon(true);
        thread.start();
        Thread.sleep(30);
        release.run();
        thread.join(10_000);
        System.out.println(name + " has ended: " + !thread.isAlive());
    }

    public static void main(String[] args) throws Exception {
        spin("opaque", RereadsInLoops::opaque, () -> READY.setOpaque(true));
        spin("acquire fence", RereadsInLoops::acquireFence, () -> plain = true);
        spin("load-load fence", RereadsInLoops::loadLoadFence, () -> plain = true);
        spin("full fence", RereadsInLoops::fullFence, () -> plain = true);
        spin("referent", RereadsInLoops::referent, () -> weak.clear());
        spin("refersTo", RereadsInLoops::refersTo, () -> {
            held = null;
            System.gc();
        });
    }
}
