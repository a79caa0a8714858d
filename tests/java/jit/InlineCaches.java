// A call whose profile is shared keeps the first class that it meets. That class may be unloaded, and another get its id.
//: jdks 17
//: options -Xbatch
//: compiled InlineCaches.sum
import helpers.OwnLoader;
import java.util.function.IntUnaryOperator;

public class InlineCaches {
    public static class Adding implements IntUnaryOperator {
        public int applyAsInt(int n) { return n + 1; }
        public int other(int n) { return -1; }
    }

    public static class Doubling implements IntUnaryOperator {
        public int other(int n) { return -2; }
        public int applyAsInt(int n) { return 2 * n; }
    }

    static int apply(IntUnaryOperator operator, int n) { return operator.applyAsInt(n); }

    static int sum(IntUnaryOperator operator) { return apply(operator, 3) + 10 * apply(operator, 5); }

    static int withOwnClass(String name) throws Exception {
        IntUnaryOperator operator = new OwnLoader(InlineCaches.class, name).make(name);
        int total = 0;
        for (int i = 0; i < 500; i++) total += sum(operator);
        return total;
    }

    public static void main(String[] args) throws Exception {
        IntUnaryOperator[] many = {n -> n, n -> -n, n -> n * n, n -> 7, n -> n >> 1};
        int total = 0;
        for (int i = 0; i < 5000; i++) total += apply(many[i % many.length], i);
        System.out.println(total);
        for (int round = 0; round < 16; round++) {
            System.out.println(withOwnClass(round % 3 == 0 ? "Adding" : "Doubling"));
            System.gc();
        }
        for (IntUnaryOperator operator : many) System.out.println(sum(operator));
    }
}
