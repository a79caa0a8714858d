// A load that is shared or hoisted may miss another thread's write, and that is no broken belief.
//: options -Xbatch
//: compiled RacingReads.read
//: stress 5000
public class RacingReads {
    int plain, own;
    static volatile boolean done;

    static boolean read(RacingReads shared, int rounds) {
        boolean fits = true;
        for (int i = 0; i < rounds; i++) {
            shared.own = i;
            fits &= shared.plain < 2 & shared.plain >= 0;
        }
        shared.plain = 1;
        return fits;
    }

    public static void main(String[] args) throws Exception {
        RacingReads shared = new RacingReads();
        Thread writer = new Thread(() -> {
            for (int n = 0; !done; n++) shared.plain = n & 1;
        });
        writer.start();
        boolean fits = true;
        for (int i = 0; i < 20_000; i++) fits &= read(shared, 100);
        done = true;
        writer.join();
        System.out.println("only values that were written: " + fits);
    }
}
