package helpers;

import java.lang.ref.WeakReference;

public final class Reachability {
    /** Whether a few full collections clear the reference. */
    public static String verdict(WeakReference<?> weak) {
        for (int i = 0; i < 5 && weak.get() != null; i++) System.gc();
        return weak.get() == null ? "collected" : "kept";
    }
}
