import java.util.Arrays;

public class Careless {
    static class Found { static String text = "found " + Integer.parseInt("1"); }
    static class Lazy { static int number = Integer.parseInt("7"); static void run() {} }
    static class Later { static int number = Integer.parseInt("8"); }
    static class Made { static String text = "made " + Integer.parseInt("2"); }
    static class Element { static String text = "element " + Integer.parseInt("3"); }
    static class Defined {}

    static Object sink;

    static native void withExceptionPending(Class<?> lazy, Class<?> later, Class<?> made, Class<?> element, byte[] defined, ClassLoader loader);
    static native void fillWhileCritical(int[] array, Runnable between);
    static native void throwWhileCritical(int[] array);
    static native long open(int[] array);
    static native void close(int[] array, long address);
    static native void unbalancedFrames();
    static native void deleteTwice(java.util.function.Supplier<String> intern);
    static native void withClearedWeak(Runnable collect);
    static native String fromBytes(byte[] text);
    static native int asBytes(Object array);
    static native void lengthOf(Object any);
    static native void staticAsInstance(Object instance);
    static native void oddClasses(Class<?> type);

    static void report(String what, boolean worked) { System.out.println(what + " " + worked); }

    static void greet() { System.out.println("greeted"); }

    static void churn() {
        for (int i = 0; i < 100_000; i++) sink = new int[20];
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("careless");
        byte[] file = java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(Careless.class.getResource("Careless$Defined.class").toURI()));
        try {
            withExceptionPending(Lazy.class, Later.class, Made.class, Element.class, file, new ClassLoader() {});
        } catch (RuntimeException e) {
            System.out.println(e + ", cause " + e.getCause());
        }
        System.out.println(Found.text + " " + Lazy.number + " " + Later.number + " " + Made.text + " " + Element.text);

        int[] array = new int[3];
        fillWhileCritical(array, () -> { churn(); fromBytes(new byte[] {'a', 0}); });
        System.out.println(Arrays.toString(array));
        Thread other = new Thread(Careless::churn);
        int[] held = new int[3];
        long address = open(held);
        other.start();
        other.join(50);
        close(held, address);
        other.join();
        try {
            throwWhileCritical(held);
        } catch (IllegalStateException e) {
            System.out.println(e + " " + Arrays.toString(held));
        }

        unbalancedFrames();
        int[] calls = {0};
        deleteTwice(() -> Integer.toString(++calls[0] / 2 + 987_654).intern());
        withClearedWeak(System::gc);
        for (int[] text : new int[][] {{0xfc}, {'a', 0xc3}, {0xc0, 0x80}}) {
            byte[] bytes = new byte[text.length + 1];
            for (int i = 0; i < text.length; i++) bytes[i] = (byte) text[i];
            System.out.println(Arrays.toString(fromBytes(bytes).chars().toArray()));
        }
        for (Class<?> type : new Class<?>[] {int.class, int[].class, Runnable.class}) oddClasses(type);
        int[] ints = {0x04030201, 6, 7, 8};
        long[] longs = {0x04030201, 6, 7, 8};
        System.out.println(asBytes(ints) + " " + asBytes(longs) + " " + Arrays.toString(ints) + Arrays.toString(longs));
        lengthOf("no array");
        staticAsInstance(new Careless());
    }
}
