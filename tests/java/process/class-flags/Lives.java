import java.lang.ref.WeakReference;
import java.net.*;

public class Lives {
    public static class Plugin {}

    static volatile boolean finalized;

    static Object plugin() throws Exception {
        URL[] path = {Lives.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) { return loader.loadClass("Lives$Plugin"); }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<Object> plugin = new WeakReference<>(plugin());
        new Object() { @Override protected void finalize() { finalized = true; } };
        System.gc();
        System.runFinalization();
        for (int i = 0; i < 20 && !finalized; i++) Thread.sleep(10);
        Runnable trace = () -> System.out.println("a lambda's frame shows: " + new Throwable().getStackTrace()[1].getMethodName().equals("run"));
        trace.run();
        System.out.println("unloaded: " + (plugin.get() == null) + ", finalized: " + finalized);
    }
}
