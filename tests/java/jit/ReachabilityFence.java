// Reference.reachabilityFence keeps its object alive in compiled code, also outside a finally block.
//: jdks 11 17 21 25
//: options -Xbatch
//: compiled ReachabilityFence.use
//: stress 5000
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.function.Consumer;

public class ReachabilityFence {
    static WeakReference<Object> watcher;
    static Object handed;
    static int early;
    static Runnable[] work = {() -> {}, () -> {}, () -> {}, ReachabilityFence::collect};

    static void collect() {
        System.gc();
        if (watcher.get() == null) early++;
    }

    static void use(Runnable action) {
        Object resource = handed;
        handed = null;
        action.run();
        Reference.reachabilityFence(resource);
    }

    public static void main(String[] args) {
        // Four kinds of caller keep the method from being inlined here.
        List<Consumer<Runnable>> users = List.of(a -> use(a), a -> use(a), a -> use(a), a -> use(a));
        for (int i = 0; i < 100_000; i++) {
            handed = new Object();
            watcher = new WeakReference<>(handed);
            users.get(i & 3).accept(work[i % 10_000 == 9_999 ? 3 : i % 3]);
        }
        System.out.println("collected early " + early);
    }
}
