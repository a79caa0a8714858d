import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;

/** Dumps its heap to each file that it is given: the live objects to the first, and all to the others. */
public class Subject {
    static class Base { long inherited = Long.MIN_VALUE + 1; }

    static class Values extends Base {
        boolean z = true; byte b = -2; char c = '\u03a9'; short s = -300; int i = -70000; float f = 0.25f; double d = -1.5;
        Object nothing, self = this;
    }

    static class Local {}

    static class Dead {}

    static class Plugin {}

    static final Values VALUES = new Values();
    static final short SMALL = -5;
    /** The last three fill more than a segment. */
    static final Object[] ARRAYS = {
        new boolean[] {true, false}, new byte[] {-1, 2}, new char[] {'\u03a9', 'x'}, new short[] {-300, 7}, new float[] {0.5f},
        new double[] {-0.25}, new int[0], new int[300_001], new long[200_001], new Values[200_001],
    };
    static Class<?> foreign;
    static Object doomed;

    public static void main(String[] files) throws Exception {
        ((int[]) ARRAYS[7])[300_000] = 0x01020304;
        ((long[]) ARRAYS[8])[200_000] = 0x0102030405060708L;
        ((Values[]) ARRAYS[9])[200_000] = VALUES;
        URL[] here = {Subject.class.getProtectionDomain().getCodeSource().getLocation()};
        foreign = new URLClassLoader(here, null).loadClass("Subject$Plugin");
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Local local = new Local();
        for (int index = 0; index < files.length; index++) {
            doomed = new Dead();
            System.gc();
            doomed = null;
            try {
                bean.dumpHeap(files[index], index == 0);
            } catch (IOException e) {
                System.out.println("refused: " + e.getMessage());
            }
        }
        System.out.println("still has " + local.getClass().getName());
    }
}
