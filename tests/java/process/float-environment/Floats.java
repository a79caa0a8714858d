public class Floats {
    static volatile double tiny = Double.MIN_NORMAL, one = 1, three = 3;

    static class Initialised { static { show(); } }

    static native boolean callWithChangedMode();
    static native void roundUpwards(boolean on);
    static native boolean roundsUpwards();

    static void show() {
        System.out.println(Long.toHexString(Double.doubleToRawLongBits(tiny / 4)) + " " + Long.toHexString(Double.doubleToRawLongBits(one / three)));
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("mode");
        show();
        System.out.println(callWithChangedMode());
        show();

        // C code keeps the mode that it has set from one call to the next.
        roundUpwards(true);
        System.out.println(roundsUpwards());
        Thread started = new Thread(Floats::show);
        started.start();
        started.join();
        roundUpwards(false);
        System.out.println(roundsUpwards());

        if (args.length > 0) {
            System.loadLibrary("fast");
            show();
        }
    }
}
