// A tenth of many small objects survives at random, and arrays then need the room between them.
// The survivors keep their links, contents, identity hashes and monitors wherever they are moved.
//: jdks 17 25
//: options -Xmx128m -XX:ParallelGCThreads=2 -XX:MaxGCPauseMillis=5
//: modes tiered
import java.util.*;
import java.util.concurrent.CountDownLatch;

public class Fragmentation {
    static final Random RANDOM = new Random(4);

    static final class Node {
        final int id;
        final byte[] bytes;
        Node next, far;
        int farId, hash;

        Node(int id, Node next) {
            this.id = id;
            this.next = next;
            bytes = new byte[1 + id % 200];
            bytes[0] = bytes[bytes.length - 1] = (byte) id;
            if (id % 3 == 0) hash = System.identityHashCode(this);
        }
    }

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    static Node fillAndThin(int count) {
        Node head = null;
        for (int id = 0; id < count; id++) head = new Node(id, head);
        List<Node> survivors = new ArrayList<>();
        for (Node node = head; node != null; node = node.next) {
            while (node.next != null && RANDOM.nextInt(10) > 0) node.next = node.next.next;
            survivors.add(node);
        }
        for (Node node : survivors) {
            node.far = survivors.get(RANDOM.nextInt(survivors.size()));
            node.farId = node.far.id;
        }
        return head;
    }

    /** Also rewires some links and hashes some more nodes, between a marking and the moves that follow from it. */
    static long visit(Node head) {
        long sum = 0;
        for (Node node = head; node != null; node = node.next) {
            byte[] bytes = node.bytes;
            require(bytes.length == 1 + node.id % 200 && bytes[0] == (byte) node.id && bytes[bytes.length - 1] == bytes[0], "contents");
            require(node.far.id == node.farId, "link");
            require(node.hash == 0 || node.hash == System.identityHashCode(node), "identity hash");
            if (RANDOM.nextInt(100) == 0) {
                node.far = node.far.far;
                node.farId = node.far.id;
                node.hash = System.identityHashCode(node);
            }
            sum = sum * 31 + node.id + node.farId;
        }
        return sum;
    }

    static void replace(long[][] arrays, int bytes) {
        int slot = RANDOM.nextInt(arrays.length);
        long[] old = arrays[slot];
        for (int i = 0; old != null && i < old.length; i += 61) require(old[i] == ~(long) old.length, "array contents");
        old = arrays[slot] = null;
        long[] array = arrays[slot] = new long[bytes / 8];
        for (int i = 0; i < array.length; i += 61) array[i] += ~(long) array.length;
    }

    static void allocateArrays(Node head) {
        long[][] medium = new long[300][], large = new long[2][];
        for (int i = 1; i <= 3000; i++) {
            replace(medium, 2048 + RANDOM.nextInt(98 << 10));
            if (i % 200 == 0) replace(large, (1 << 20) + RANDOM.nextInt(7 << 20));
            if (i % 500 == 0) visit(head);
        }
    }

    static void holding(Node node, int count, Runnable work) {
        synchronized (node) {
            if (count == 0) work.run();
            else holding(node.far.next == null ? node : node.far.next, count - 1, work);
            require(Thread.holdsLock(node), "monitor");
        }
    }

    static Thread waitOn(Node node) throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(1);
        Thread waiter = new Thread(() -> {
            synchronized (node.bytes) {
                entered.countDown();
                try {
                    node.bytes.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        });
        waiter.setDaemon(true);
        waiter.start();
        entered.await();
        return waiter;
    }

    public static void main(String[] args) throws Exception {
        List<Node> lists = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            Node head = fillAndThin(300_000), awaited = head.far;
            lists.add(head);
            Thread waiter = waitOn(awaited);
            holding(head, 100, () -> allocateArrays(head));
            synchronized (awaited.bytes) { awaited.bytes.notify(); }
            waiter.join();
            for (Node list : lists) System.out.println(round + " " + visit(list));
        }
    }
}
