// Virtual threads give up their carrier in and at monitors: far more of them block than there are carriers.
//: jdks 25
//: stress 5000
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public class VirtualMonitors {
    static final Object GATE = new Object();
    static boolean open;
    static int turn;

    record Pair(long left, double right) {}

    // Hot, with an object that compiled code never allocates, and a lock that is held across the yield.
    static double step(Object lock, int i) {
        Pair pair = new Pair(i, i / 2.0);
        synchronized (lock) {
            if (i % 64 == 0) Thread.yield();
            return Thread.holdsLock(lock) ? pair.left + pair.right : Double.NaN;
        }
    }

    static void all(int count, java.util.function.IntFunction<Callable<?>> task, Callable<?> meanwhile) throws Exception {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> futures = new ArrayList<>();
            for (int i = 0; i < count; i++) futures.add(executor.submit(task.apply(i)));
            meanwhile.call();
            List<Object> results = new ArrayList<>();
            for (Future<?> future : futures) results.add(future.get());
            System.out.println(results.hashCode());
        }
    }

    public static void main(String[] args) throws Exception {
        AtomicInteger waiting = new AtomicInteger();
        all(2000, i -> () -> {
            synchronized (GATE) { synchronized (GATE) { waiting.incrementAndGet(); while (!open) GATE.wait(); } return Thread.holdsLock(GATE); }
        }, () -> {
            while (waiting.get() < 2000) Thread.sleep(1);
            synchronized (GATE) { open = true; GATE.notifyAll(); }
            return null;
        });
        all(100, i -> () -> { synchronized (GATE) { while (turn != i) GATE.wait(1 + i % 3); turn++; GATE.notifyAll(); return turn; } }, () -> null);
        all(20, i -> () -> { double sum = 0; for (int n = 0; n < 10_000; n++) sum += step(GATE, n + i); return sum; }, () -> null);

        Thread waiter = Thread.startVirtualThread(() -> {
            synchronized (GATE) {
                try { GATE.wait(); } catch (InterruptedException e) { System.out.println("interrupted " + Thread.holdsLock(GATE) + " " + Thread.interrupted()); }
            }
        });
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        synchronized (GATE) {
            waiter.interrupt();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        }
        waiter.join();

        ScopedValue<Integer> bound = ScopedValue.newInstance();
        all(200, i -> () -> ScopedValue.where(bound, i).call(() -> { Thread.sleep(2); return bound.get(); }), () -> null);
        // An initialiser pins its thread, which then parks on its carrier.
        class Slow { static final int VALUE; static { java.util.concurrent.locks.LockSupport.parkNanos(1_000_000); VALUE = 7; } }
        all(1, i -> () -> Slow.VALUE, () -> null);
    }
}
