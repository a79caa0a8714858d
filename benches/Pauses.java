/** Builds the given megabytes of small live objects, replaces them all once amid garbage, and prints the longest stop. */
public class Pauses {
    static class Node { Node next; long payload, more; Node(Node next) { this.next = next; } }
    static Object sink;

    public static void main(String[] args) {
        Node[] lists = new Node[Integer.parseInt(args[0]) * 1024];
        long start = System.nanoTime(), last = start, longest = 0;
        for (int step = 0; step < 2 * lists.length; step++) {
            Node list = null;
            for (int i = 0; i < 32; i++) { list = new Node(list); sink = new byte[64]; }
            lists[step % lists.length] = list;
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
        }
        System.out.println("longest pause " + longest / 1_000_000 + " ms, whole run " + (last - start) / 1_000_000 + " ms");
    }
}
