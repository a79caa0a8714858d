// Objects are made faster than one thread can clean or finalize them, and their backlog must not fill the heap.
//: jdks 17 25
//: options -Xmx32m
//: modes tiered
import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

public class CleanupBacklog {
    static final int COUNT = 50_000;
    /** java does not slow allocation for a backlog, so there the program holds itself back. */
    static final boolean VM_HOLDS_BACK = System.getProperty("java.vm.name").contains("rjit");

    /** Its memory stays in use until it has run. */
    static class Chore implements Runnable {
        final long[] words = new long[256];
        final AtomicInteger done;

        Chore(AtomicInteger done) { this.done = done; }

        public void run() {
            for (int pass = 0; pass < 30; pass++) for (int i = 1; i < words.length; i++) words[i] += words[i - 1] * 31 + i;
            done.incrementAndGet();
        }
    }

    static final class FinalizedChore extends Chore {
        FinalizedChore(AtomicInteger done) { super(done); }

        @Override protected void finalize() { run(); }
    }

    static void await(AtomicInteger done, int count) throws InterruptedException {
        for (int turn = 0; done.get() < count; turn++) {
            if (turn % 100 == 0) System.gc();
            Thread.sleep(1);
        }
    }

    static void flood(String name, Consumer<AtomicInteger> abandon) throws InterruptedException {
        AtomicInteger done = new AtomicInteger();
        for (int i = 0; i < COUNT; i++) {
            if (!VM_HOLDS_BACK && i % 4000 == 0) await(done, i);
            abandon.accept(done);
        }
        await(done, COUNT);
        System.out.println(name + " " + done);
    }

    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        flood("cleaned", done -> cleaner.register(new Object(), new Chore(done)));
        flood("finalized", FinalizedChore::new);
    }
}
