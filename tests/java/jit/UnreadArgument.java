// An argument that a method never reads may move while the method is compiled, so its code believes nothing of it.
//: options -Xbatch
//: compiled UnreadArgument.first
//: stress
public class UnreadArgument {
    static volatile boolean done;
    static volatile byte[] garbage;

    int first(StringBuilder unread, int n) { return n + 1; }
    int second(int[] unread, int n) { return n + 2; }
    int third(Thread unread, int n) { return n + 3; }

    public static void main(String[] args) throws Exception {
        Thread collector = new Thread(() -> {
            while (!done) garbage = new byte[100_000];
        });
        collector.start();
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            sum += new UnreadArgument().first(new StringBuilder(), i);
            sum += new UnreadArgument().second(new int[1], i);
            sum += new UnreadArgument().third(collector, i);
        }
        done = true;
        collector.join();
        System.out.println(sum);
    }
}
