// The message of a NullPointerException abbreviates a long chain of array elements or fields as java does.
//: jdks 17 21 25
//: modes tiered
public class DeepNullMessages {
    DeepNullMessages next;
    static int[][][][][][][] cube = new int[1][1][1][1][1][1][];

    static void show(Runnable access) {
        try {
            access.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        show(() -> cube[0][0][0][0][0][0][0] = 1);
        cube[0][0][0][0][0] = null;
        show(() -> cube[0][0][0][0][0][0] = null);
        cube[0][0][0][0] = null;
        show(() -> cube[0][0][0][0][0] = null);
        DeepNullMessages head = new DeepNullMessages(), last = head;
        for (int i = 0; i < 5; i++) last = last.next = new DeepNullMessages();
        show(() -> head.next.next.next.next.next.next.next = null);
    }
}
