// While arrays are copied and cloned, a racing reader only ever sees elements that were written.
//: modes tiered
import java.util.*;

public class UntornCopies {
    static volatile boolean done;

    public static void main(String[] args) throws InterruptedException {
        long[] zeroes = new long[3000], ones = new long[3000], shared = new long[3000];
        Object[] texts = new Object[3000], numbers = new Object[3000], objects = new Object[3000];
        Arrays.fill(ones, -1);
        Arrays.fill(texts, "text");
        Arrays.fill(numbers, 7);
        Arrays.fill(objects, 7);
        Thread writer = new Thread(() -> {
            for (int i = 0; !done; i++) {
                int count = 1 + i * 7 % 2990;
                System.arraycopy(i % 2 == 0 ? ones : zeroes, i % 5, shared, i % 7, count);
                System.arraycopy(i % 2 == 0 ? texts : numbers, i % 5, objects, i % 7, count);
                System.arraycopy(objects, i % 3, objects, i % 5, count);
            }
        });
        writer.start();
        int torn = 0;
        for (int round = 0; round < 2000; round++) {
            for (long element : shared.clone()) if (element != 0 && element != -1) torn++;
            for (Object element : objects.clone()) if (element != texts[0] && element != numbers[0]) torn++;
        }
        done = true;
        writer.join();
        System.out.println(torn + " torn");
    }
}
