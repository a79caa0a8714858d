import java.util.*;

public class Subject {
    static final Object LOCK = new Object();
    static int total;
    List<String> names;

    static native void describe(Class<?> type);
    static native void errors(Thread unstarted, Thread ended);
    static native void trace(boolean on);
    static native void locals();
    static native void monitors(Object lock, Thread waiter);
    static native void stop(Thread thread, Throwable exception);
    static native void reach(Object root, Object tagged);

    static <T extends Number> double sum(T first, long second) { return first.doubleValue() + second; }
    static int fail(int depth) { return depth == 0 ? 1 / depth : fail(depth - 1); }

    static int traced(int value) {
        total += value;
        try {
            return fail(1);
        } catch (ArithmeticException e) {
            return total;
        }
    }

    String withLocals(int count, long big, double real) {
        float part = 1.5f;
        String text = "old";
        locals();
        return count + " " + big + " " + real + " " + part + " " + text;
    }

    public static void main(String[] args) throws Exception {
        describe(Subject.class);
        Thread ended = new Thread();
        ended.start();
        ended.join();
        errors(new Thread("unstarted"), ended);
        trace(true);
        traced(3);
        trace(false);
        System.out.println(new Subject().withLocals(1, 2, 3));

        Thread waiter = new Thread(() -> {
            try {
                synchronized (LOCK) { LOCK.wait(); }
                for (;;) total++;
            } catch (InterruptedException | IllegalStateException e) {
                System.out.println("the waiter caught " + e);
            }
        }, "waiter");
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(2);
        synchronized (LOCK) {
            synchronized (LOCK) { monitors(LOCK, waiter); }
            LOCK.notify();
        }
        while (total == 3) Thread.sleep(2);
        stop(waiter, new IllegalStateException("stopped"));
        waiter.join();

        int[] numbers = {7, 8, 9};
        reach(new Object[] {null, numbers}, numbers);
    }
}
