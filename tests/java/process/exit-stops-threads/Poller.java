public class Poller {
    static native int lookUp();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("table");
        Thread poller = new Thread(() -> {
            for (;;) lookUp();
        });
        poller.setDaemon(true);
        poller.start();
        Thread.sleep(50);
        if (args[0].equals("exit")) System.exit(0);
    }
}
