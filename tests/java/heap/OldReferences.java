// Without System.gc(), references to old objects are cleared and their finalizers run once they die, and never before.
// A batch is built while an earlier one is awaited, so it has grown old when its own turn comes.
//: options -Xmx96m -XX:SoftRefLRUPolicyMSPerMB=0 -XX:ParallelGCThreads=3
//: modes tiered
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

public class OldReferences {
    static final int COUNT = 1000;
    static final Random RANDOM = new Random(2);
    static final Object[] CHURN = new Object[8192];

    static class Item {
        final int id;
        final int[] words = new int[20];

        Item(int id) { Arrays.fill(words, this.id = id); }

        void check() { require(words.length == 20 && words[0] == id && words[19] == id, "contents"); }
    }

    static final class Finalizable extends Item {
        final Queue<Item> risen;

        Finalizable(int id, Queue<Item> risen) {
            super(id);
            this.risen = risen;
        }

        @Override protected void finalize() { risen.add(this); }
    }

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static void churn(int count) {
        for (int i = 0; i < count; i++) CHURN[RANDOM.nextInt(CHURN.length)] = new byte[16 << RANDOM.nextInt(10)];
    }

    /** Items with odd numbers are dropped, and the others stay. */
    static final class Batch {
        final Item[] plain = new Item[COUNT], finalizable = new Item[COUNT], revived = new Item[COUNT];
        final ReferenceQueue<Item> queue = new ReferenceQueue<>(), phantomQueue = new ReferenceQueue<>();
        final Map<Reference<Item>, Integer> pending = new HashMap<>(), pendingPhantoms = new HashMap<>();
        final List<Reference<Item>> toPlain = new ArrayList<>(), toRevived = new ArrayList<>(), toFinalizable = new ArrayList<>();
        final Map<Item, Item> map = new WeakHashMap<>();
        final Queue<Item> risen = new ConcurrentLinkedQueue<>();

        Batch() {
            for (int i = 0; i < COUNT; i++) {
                Item item = plain[i] = new Item(i);
                toPlain.add(i % 4 < 2 ? new WeakReference<>(item, queue) : new SoftReference<>(item, queue));
                pending.put(toPlain.get(i), i);
                pending.put(new PhantomReference<>(item, queue), i);
                map.put(item, new Item(-i));
                toRevived.add(new WeakReference<>(revived[i] = new Item(i)));
                toFinalizable.add(new WeakReference<>(finalizable[i] = new Finalizable(i, risen)));
                pendingPhantoms.put(new PhantomReference<>(finalizable[i], phantomQueue), i);
            }
        }

        void drop() {
            for (int i = 1; i < COUNT; i += 2) plain[i] = finalizable[i] = null;
            Arrays.fill(revived, null);
        }

        static int drain(ReferenceQueue<Item> queue, Map<Reference<Item>, Integer> pending) {
            for (Reference<?> reference; (reference = queue.poll()) != null; ) {
                Integer id = pending.remove(reference);
                require(id != null && id % 2 == 1 && reference.get() == null, "queued once, dead and cleared");
            }
            return pending.size();
        }

        /** Whether get() still finds an item is a race, but one that it has found must stay until it is dropped again. */
        void reviveSome() {
            for (int n = 0; n < 4; n++) {
                int i = RANDOM.nextInt(COUNT);
                Item item = toRevived.get(i).get();
                require(revived[i] == null || revived[i] == item, "a revived item keeps its reference");
                if (item != null) item.check();
                revived[i] = item;
            }
        }

        void churnUntil(String what, BooleanSupplier isDone) {
            for (int round = 0; !isDone.getAsBoolean(); round++) {
                require(round < 20_000, "never happened: " + what);
                churn(500);
                reviveSome();
            }
            System.out.println(what);
        }

        void die() {
            drop();
            churnUntil("references queued", () -> drain(queue, pending) == COUNT);
            churnUntil("entries removed", () -> map.size() == COUNT / 2);
            churnUntil("finalizers run", () -> risen.size() == COUNT / 2);
        }

        /** Comes at least one marking after the finalizers, which the resurrected items must have outlived. */
        void checkAndDropRisen() {
            require(phantomQueue.poll() == null, "a resurrected item is not phantom reachable");
            for (Item item : risen) {
                item.check();
                require(item.id % 2 == 1 && toFinalizable.get(item.id).get() == null, "cleared before finalization");
            }
            risen.clear();
        }

        void finish() {
            churnUntil("resurrected items gone", () -> drain(phantomQueue, pendingPhantoms) == COUNT / 2);
            require(risen.isEmpty() && drain(queue, pending) == COUNT, "nothing dies twice");
            for (int i = 0; i < COUNT; i++) {
                require(toPlain.get(i).get() == plain[i] && toFinalizable.get(i).get() == finalizable[i], "referent");
                require(revived[i] == null || toRevived.get(i).get() == revived[i], "revived referent");
                for (Item item : new Item[] {plain[i], finalizable[i], revived[i]}) if (item != null) item.check();
                if (plain[i] != null) require(map.get(plain[i]).words[7] == -i, "entry");
            }
        }
    }

    public static void main(String[] args) {
        Batch current = new Batch(), previous = null;
        churn(100_000);
        for (int i = 0; i < 3; i++) {
            Batch next = new Batch();
            current.die();
            if (previous != null) {
                previous.checkAndDropRisen();
                previous.finish();
            }
            previous = current;
            current = next;
        }
    }
}
