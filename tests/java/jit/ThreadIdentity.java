// Compiled code sees its own thread and its own scoped values, also after a virtual thread has changed carriers.
//: jdks 25
//: options -Xbatch -Djdk.virtualThreadScheduler.parallelism=2
//: compiled ThreadIdentity.step
//: stress 5000
import java.util.concurrent.atomic.AtomicInteger;

public class ThreadIdentity {
    static final ScopedValue<Thread> OWNER = ScopedValue.newInstance();
    static final ThreadLocal<Thread> LOCAL = ThreadLocal.withInitial(Thread::currentThread);
    static final AtomicInteger WRONG = new AtomicInteger();

    static void expect(Thread self, Thread owner) {
        if (Thread.currentThread() != self || LOCAL.get() != self || OWNER.get() != owner) WRONG.incrementAndGet();
    }

    static void step(Thread self, Thread other, int i) {
        expect(self, self);
        ScopedValue.where(OWNER, other).run(() -> {
            if (i % 8 == 0) Thread.yield();
            expect(self, other);
        });
        expect(self, self);
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Thread[] threads = new Thread[6];
        for (int k = 0; k < threads.length; k++) {
            Thread.Builder builder = k == 0 ? Thread.ofPlatform() : Thread.ofVirtual();
            threads[k] = builder.start(() -> ScopedValue.where(OWNER, Thread.currentThread()).run(() -> {
                for (int i = 0; i < 3000; i++) step(OWNER.get(), main, i);
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("wrong " + WRONG + ", bound in main " + OWNER.isBound());
    }
}
