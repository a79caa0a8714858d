import java.lang.management.ManagementFactory;

public class CriticalWait {
    static native void hold(int[] array);
    static native void awaitEntry();
    static native void release();
    static native void increment(int[] array);

    static volatile boolean done;
    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        System.loadLibrary("critical");
        int[] held = new int[1];
        Thread holder = new Thread(() -> hold(held));
        // The bean's classes load first, since that may collect.
        ManagementFactory.getThreadMXBean().dumpAllThreads(true, false);
        System.gc();
        holder.start();
        awaitEntry();
        System.out.println(holder.getStackTrace()[0].getMethodName());
        System.out.println(Thread.getAllStackTraces().get(holder)[0].getMethodName());
        System.out.println(ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null);
        release();
        holder.join();
        System.out.println(held[0]);

        Thread[] workers = new Thread[4];
        boolean[] lostNothing = new boolean[workers.length];
        for (int i = 0; i < workers.length; i++) {
            int worker = i;
            workers[i] = new Thread(() -> {
                boolean allArrived = true;
                while (!done) {
                    int[] young = new int[1];
                    increment(young);
                    allArrived &= young[0] == 1;
                }
                lostNothing[worker] = allArrived;
            });
            workers[i].start();
        }
        for (int i = 0; i < 2_000_000; i++) garbage = new byte[400];
        done = true;
        for (Thread worker : workers) worker.join();
        System.out.println(java.util.Arrays.toString(lostNothing));
    }
}
