// An allocation that compiled code has put off until its object escapes still ends in `OutOfMemoryError`.
//: modes tiered
//: options -Xbatch -Xmx16m
//: compiled LateAllocationFails.sometimesKeep
public class LateAllocationFails {
    static class Node { Node next; long a, b, c, d; }
    static Node head;

    static void sometimesKeep(int i) {
        Node node = new Node();
        node.a = i;
        node.next = head;
        if (i % 4 == 0) head = node;
    }

    public static void main(String[] args) {
        try {
            for (int i = 0; ; i++) sometimesKeep(i);
        } catch (OutOfMemoryError e) {
            head = null;
            System.out.println("caught");
        }
    }
}
