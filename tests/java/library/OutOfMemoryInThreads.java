// An `OutOfMemoryError` has its stack trace although the heap stays full and other threads compete for what is left.
//: modes tiered
//: options -Xmx16m
public class OutOfMemoryInThreads extends Thread {
    static volatile Object[] kept;
    OutOfMemoryError error;

    @Override public void run() {
        try {
            while (true) synchronized (OutOfMemoryInThreads.class) { kept = new Object[] {kept, new long[16]}; }
        } catch (OutOfMemoryError e) {
            error = e;
        }
    }

    public static void main(String[] args) throws Exception {
        OutOfMemoryInThreads[] threads = {new OutOfMemoryInThreads(), new OutOfMemoryInThreads()};
        synchronized (OutOfMemoryInThreads.class) {
            for (Thread thread : threads) thread.start();
            threads[0].join(1);
        }
        for (Thread thread : threads) thread.join();
        kept = null;
        for (OutOfMemoryInThreads thread : threads) System.out.println(thread.error.getStackTrace()[0].getMethodName());
    }
}
