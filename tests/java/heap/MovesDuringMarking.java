// Threads move the only reference to old objects through every kind of store while the old space is being marked.
// Moves are sparse, so that a card dirtied by one kind of store seldom hides the missing barrier of another.
//: jdks 17 25
//: options -Xmx128m -XX:ParallelGCThreads=4
//: stress 50000
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.atomic.*;

public class MovesDuringMarking {
    static final int THREADS = 4, SLOTS = 1024, ROUNDS = 80, STRIDE = 160;

    static final class Payload {
        final int id;
        final long[] words = new long[12];

        Payload(int id) {
            this.id = id;
            Arrays.setAll(words, i -> id * 0x9E3779B97F4A7C15L + i);
        }

        Payload checked() {
            long first = id * 0x9E3779B97F4A7C15L;
            if (words.length != 12 || words[0] != first || words[11] != first + 11) throw new AssertionError("payload " + id);
            return this;
        }
    }

    static final class Cell implements Cloneable {
        Payload value;

        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    /** Stores a payload and gives up the one that was there. */
    interface Place { Payload swap(int slot, Payload in) throws Exception; }

    interface Store<T> { void accept(T target, Payload in) throws Exception; }

    static final AtomicInteger IDS = new AtomicInteger();
    static final ReferenceQueue<Payload> LOST = new ReferenceQueue<>();
    static final List<Reference<Payload>> WATCHES = new ArrayList<>();
    static final VarHandle VALUE, ELEMENT = MethodHandles.arrayElementVarHandle(Payload[].class);
    static final Field FIELD;
    static Payload shared = payload();

    static {
        try {
            FIELD = Cell.class.getDeclaredField("value");
            VALUE = MethodHandles.lookup().unreflectVarHandle(FIELD);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The watch reports a payload that marking missed even if its memory is never reused. */
    static Payload payload() {
        Payload payload = new Payload(IDS.getAndIncrement());
        if (payload.id % 2 == 0) WATCHES.add(new PhantomReference<>(payload, LOST));
        return payload;
    }

    static synchronized Payload swapStatic(Payload in) {
        Payload out = shared;
        shared = in;
        return out;
    }

    static Place cells(Store<Cell> store) {
        Cell[] cells = new Cell[SLOTS];
        Arrays.setAll(cells, i -> new Cell());
        return (slot, in) -> {
            Payload out = cells[slot].value;
            store.accept(cells[slot], in);
            return out;
        };
    }

    static Place smallArrays(Store<Payload[]> store) {
        Payload[][] arrays = new Payload[SLOTS][4];
        return (slot, in) -> {
            Payload out = arrays[slot][2];
            store.accept(arrays[slot], in);
            return out;
        };
    }

    static Place clonedCells() {
        Cell[] cells = new Cell[SLOTS];
        Arrays.setAll(cells, i -> new Cell());
        return (slot, in) -> {
            Payload out = cells[slot].value;
            cells[slot].value = in;
            int other = (slot + 77) % SLOTS;
            cells[other] = cells[other].copy();
            return out;
        };
    }

    static Place copiedArrays() {
        Payload[][] arrays = new Payload[SLOTS / 16][16];
        return (slot, in) -> {
            Payload[] old = arrays[slot / 16], copy = slot % 2 == 0 ? old.clone() : Arrays.copyOf(old, 16 + slot % 5);
            copy[slot % 16] = in;
            arrays[slot / 16] = copy;
            return old[slot % 16];
        };
    }

    /** A copy of this array is born in the old space. */
    static final class LargeArray implements Place {
        Payload[] array = new Payload[SLOTS * STRIDE];

        public Payload swap(int slot, Payload in) {
            if (slot % 256 == 0) array = slot % 512 == 0 ? array.clone() : Arrays.copyOf(array, array.length);
            int at = slot * STRIDE;
            Payload out = array[at];
            switch (slot % 4) {
                case 0 -> array[at] = in;
                case 1 -> Arrays.fill(array, at, at + 1, in);
                case 2 -> ELEMENT.setRelease(array, at, in);
                default -> {
                    // Only the last element matters, and it lies on another card than the first.
                    Object[] source = new Object[STRIDE];
                    source[STRIDE - 1] = in;
                    System.arraycopy(source, 0, array, at - STRIDE + 1, STRIDE);
                }
            }
            return out;
        }
    }

    static Place atomics() {
        List<AtomicReference<Payload>> atomics = new ArrayList<>();
        for (int i = 0; i < SLOTS; i++) atomics.add(new AtomicReference<>());
        return (slot, in) -> atomics.get(slot).getAndSet(in);
    }

    static final class Mover extends Thread {
        final Random random;
        final Object[] churn = new Object[2048];
        final ThreadLocal<Payload> local = new ThreadLocal<>();
        final Place[] places = {
            cells((cell, in) -> cell.value = in),
            cells((cell, in) -> FIELD.set(cell, in)),
            cells((cell, in) -> VALUE.compareAndSet(cell, cell.value, in)),
            smallArrays((array, in) -> array[2] = in),
            smallArrays((array, in) -> Arrays.fill(array, in)),
            smallArrays((array, in) -> System.arraycopy(new Payload[] {null, in}, 0, array, 1, 2)),
            clonedCells(), copiedArrays(), new LargeArray(), atomics(), new AtomicReferenceArray<Payload>(SLOTS)::getAndSet,
        };
        final List<Payload> spares = new ArrayList<>();

        Mover(int seed) throws Exception {
            random = new Random(seed);
            for (Place place : places) for (int slot = 0; slot < SLOTS; slot++) place.swap(slot, payload());
            for (int i = 0; i < 200; i++) spares.add(payload());
        }

        Payload swap(Payload in) throws Exception { return places[random.nextInt(places.length)].swap(random.nextInt(SLOTS), in).checked(); }

        Payload spare() { return spares.remove(spares.size() - 1); }

        /** Each frame is for a while the only holder of a payload. */
        Payload descend(int depth, Payload hand) throws Exception {
            Payload held = swap(spare());
            if (depth > 0) hand = descend(depth - 1, hand);
            for (int i = 0; i < 20; i++) {
                churn[random.nextInt(churn.length)] = new byte[16 << random.nextInt(10)];
                if (i % 4 == 0) hand = swap(hand);
            }
            spares.add(swap(held.checked()));
            return hand;
        }

        @Override public void run() {
            try {
                local.set(spare());
                Payload hand = spare();
                for (int i = 0; i < ROUNDS; i++) {
                    Payload out = local.get().checked();
                    local.set(descend(99, swapStatic(hand).checked()));
                    hand = out;
                }
                spares.addAll(List.of(hand, local.get()));
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        List<Mover> movers = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) movers.add(new Mover(i));
        for (Mover mover : movers) mover.start();
        for (Mover mover : movers) mover.join();
        System.out.println("taken for dead: " + (LOST.poll() != null));

        BitSet found = new BitSet();
        found.set(shared.checked().id);
        for (Mover mover : movers) {
            for (Payload spare : mover.spares) found.set(spare.checked().id);
            for (Place place : mover.places) for (int slot = 0; slot < SLOTS; slot++) found.set(place.swap(slot, null).checked().id);
        }
        System.out.println("found " + found.cardinality() + " of " + IDS);
    }
}
