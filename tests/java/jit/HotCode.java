//: options -Xbatch
//: compiled HotCode.loop HotCode.allocate HotCode.dispatch HotCode.recover HotCode.lock HotCode.capture
//: stress 5000
import java.util.function.IntUnaryOperator;

/** Each kind of method is really compiled once it is hot, and gives what the interpreter gave. */
public class HotCode {
    interface Shape { int sides(); }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Pentagon implements Shape { public int sides() { return 5; } }

    static final Shape[] SHAPES = {new Triangle(), new Square(), new Pentagon()};
    static final Object[] KEPT = new Object[64];
    static int locked;

    static long loop(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) sum += (long) i * i % 7;
        return sum;
    }

    static int allocate(int n) {
        int[] made = {n, n + 1};
        KEPT[n & 63] = made;
        return made[1];
    }

    static int dispatch(int n) {
        return SHAPES[n % 3].sides();
    }

    static int recover(int n) {
        try {
            return 100 / (n & 3);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    static synchronized int lock(int n) {
        return locked += n;
    }

    static int capture(int n) {
        IntUnaryOperator add = x -> x + n;
        return add.applyAsInt(1);
    }

    static int round(int n) {
        return allocate(n) + dispatch(n) + recover(n) + lock(n) + capture(n);
    }

    public static void main(String[] args) throws InterruptedException {
        long sum = 0;
        // The pauses let the compiler catch up, one method after another, before their callers grow hot.
        for (int batch = 0; batch < 10; batch++) {
            for (int i = 0; i < 500; i++) sum += allocate(i) + allocate(i) + dispatch(i) + dispatch(i) + recover(i) + recover(i) + lock(i) + lock(i) + capture(i) + capture(i);
            sum += loop(50_000);
            Thread.sleep(100);
        }
        for (int i = 0; i < 100_000; i++) sum += round(i);
        System.out.println(sum);
    }
}
