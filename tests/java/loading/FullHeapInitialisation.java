// A class that a supertype's initialiser has used is erroneous if the heap runs out before its own initialiser.
// Whether it runs out there depends on the collector, but its initialiser never runs later.
//: options -Xmx16m -XX:+UseSerialGC
//: modes tiered
//: jdks 17 21 25
public class FullHeapInitialisation {
    static Object[] hog;
    static boolean hasRun;

    static void fill() {
        for (int length = 4096; length > 0; length /= 4) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = hog;
                    hog = link;
                }
            } catch (OutOfMemoryError e) {
                // A shorter one may still fit.
            }
        }
    }

    interface WithConstant {
        String TEXT = "a constant that nobody has interned yet";

        default void method() {}
    }

    static class Super {
        static {
            new Leaf();
            fill();
        }
    }

    static class Sub extends Super implements WithConstant {
        static final Object KEY = new Object();

        static {
            hasRun = true;
        }

        Object key() { return KEY; }

        static void touch() {}
    }

    static class Leaf extends Sub {}

    public static void main(String[] args) {
        System.out.println("start");
        try {
            Sub.touch();
        } catch (OutOfMemoryError e) {
            hog = null;
        }
        hog = null;
        boolean isSound = true;
        try {
            Leaf leaf = new Leaf();
            boolean hadRun = hasRun;
            isSound = leaf.key() != null && hadRun;
        } catch (NoClassDefFoundError erroneous) {
            // The other right answer.
        }
        System.out.println("initialised or erroneous: " + isSound);
    }
}
