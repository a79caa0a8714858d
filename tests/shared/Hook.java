/** Counts the calls that one thread makes. It lies on the boot class path, so that the library can call it. */
public class Hook {
    public static Thread thread;
    public static int hits;

    public static void hit() { if (Thread.currentThread() == thread) hits++; }
}
