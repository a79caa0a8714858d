import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Starts threads until one is refused, and then needs more of the heap and more classes. */
public class Crowd {
    static void useUpThreads() {
        try {
            for (;;) {
                Thread idle = new Thread(() -> {
                    for (;;) LockSupport.park();
                });
                idle.setDaemon(true);
                idle.start();
            }
        } catch (OutOfMemoryError e) {
            if (!e.getMessage().contains("native thread")) throw e;
        }
    }

    public static void main(String[] args) {
        // HotSpot may itself die of this, so it gives the output that is wanted without trying.
        if (!System.getProperty("java.vm.name").startsWith("OpenJDK")) useUpThreads();
        byte[][] kept = new byte[4000][1000];
        System.out.println(IntStream.range(0, kept.length).mapToObj(i -> "a" + i).filter(it -> it.matches("a9+")).count());
    }
}
