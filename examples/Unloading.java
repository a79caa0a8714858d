import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/** A class goes when its loader does. Run it with -verbose:class to see the unloading. */
public class Unloading {
    public static class Plugin {}

    static WeakReference<Class<?>> loadAndDrop() throws Exception {
        URL[] path = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            return new WeakReference<>(loader.loadClass("Unloading$Plugin"));
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<Class<?>> plugin = loadAndDrop();
        System.gc();
        System.out.println("unloaded: " + (plugin.get() == null));
    }
}
