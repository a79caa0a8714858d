import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.*;
import sun.misc.Unsafe;

public class HugeHeap {
    static final List<long[]> PADDING = new ArrayList<>();
    static volatile Object garbage;

    static final class Node {
        final int id;
        final byte[] bytes;
        Node next;
        volatile Object value;

        Node(int id) {
            this.id = id;
            bytes = new byte[1 + id % 401];
            bytes[bytes.length - 1] = (byte) id;
            value = id % 2 == 0 ? "node " + id : (Object) (long) id;
        }
    }

    static void require(boolean condition, String what) { if (!condition) throw new AssertionError(what); }

    /** The pages stay untouched, so nothing here may call System.gc(), which could slide them. java would zero them. */
    static void pad(int gigabytes) {
        if (!System.getProperty("java.vm.name").contains("rjit")) return;
        for (int i = 0; i < gigabytes; i++) PADDING.add(new long[1 << 27]);
    }

    static void collectNursery() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        for (int i = 0; i < 100_000 && !canary.refersTo(null); i++) garbage = new byte[10_000];
    }

    static long walk(Node node, int steps) {
        long sum = 0;
        for (int i = 0; i < steps; i++, node = node.next) {
            sum = sum * 31 + node.bytes[node.bytes.length - 1] + (node.value instanceof String text ? text.length() : node.id);
        }
        return sum;
    }

    static void swapEveryWay(Node[] nodes, Object[] large) throws Exception {
        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe"), field = Node.class.getDeclaredField("value");
        theUnsafe.setAccessible(true);
        Unsafe unsafe = (Unsafe) theUnsafe.get(null);
        long offset = unsafe.objectFieldOffset(field);
        VarHandle value = MethodHandles.lookup().unreflectVarHandle(field), element = MethodHandles.arrayElementVarHandle(Object[].class);
        for (int i = 0; i < nodes.length; i += 20) {
            Node node = nodes[i];
            Object first = field.get(node);
            require(unsafe.compareAndSwapObject(node, offset, first, large) && unsafe.getObject(node, offset) == large, "Unsafe");
            require(!value.compareAndSet(node, first, null) && value.compareAndSet(node, large, node.next), "VarHandle");
            require(element.compareAndExchange(large, i, null, node) == null && large[i] == node, "element");
            field.set(node, first + "!");
        }
    }

    static int failures(Node[] nodes) {
        int count = 0;
        for (int i = 0; i < 2000; i++) {
            try {
                garbage = (String) (i % 3 == 0 ? null : nodes[i]).value;
            } catch (NullPointerException | ClassCastException e) {
                count += e instanceof ClassCastException ? 1 : 10_000;
            }
        }
        return count;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("large enough " + (Runtime.getRuntime().maxMemory() > Long.parseLong(args[1]) << 30));
        pad(Integer.parseInt(args[0]));

        // Far more than fits in any holes below the padding.
        Node[] nodes = new Node[60_000];
        Arrays.setAll(nodes, Node::new);
        for (int i = 0; i < nodes.length; i++) nodes[i].next = nodes[(i + 7919) % nodes.length];
        Map<Object, Supplier<Node>> byValue = new ConcurrentHashMap<>();
        Map<Node, Integer> byIdentity = new IdentityHashMap<>();
        for (int i = 0; i < nodes.length; i += 7) {
            Node node = nodes[i];
            byValue.put(node.value, () -> node);
            byIdentity.put(node, i);
        }
        long sum = 0;
        for (int round = 0; round < 4; round++) {
            collectNursery();
            for (int i = 0; i < 1000; i++) sum += walk(nodes[i], 100);
        }

        Object[] large = new Object[300_000];
        swapEveryWay(nodes, large);
        Object[] copy = large.clone();
        collectNursery();
        require(Arrays.equals(large, copy), "copy");
        byIdentity.forEach((node, id) -> require(byIdentity.get(nodes[id]).equals(id) && node.id == id, "identity"));
        System.out.println(sum + " " + walk(nodes[0], nodes.length) + " " + failures(nodes));
        System.out.println(byValue.values().stream().map(Supplier::get).sorted(Comparator.comparingInt(node -> -node.id))
            .map(node -> node.value.toString()).collect(Collectors.joining()).hashCode());
        for (long[] array : PADDING) require((array[0] | array[array.length - 1]) == 0, "padding");
    }
}
