// Lambdas, method references, concatenation and record methods of every shape, with what reflection and errors show of them.
//: jdks 17 21 25
//: stress 1000
import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

public class CallSites {
    interface Wide { double of(long a, byte b, double c, char d); }
    interface Greeter { default Supplier<String> later() { return () -> secret(); } private String secret() { return "private"; } }
    record Empty() {}
    record All(boolean z, byte b, short s, char c, int i, long l, float f, double d, String text, Object é) {}

    private int twice(int n) { return 2 * n; }
    static <T> T same(T value) { return value; }

    static void fails(Runnable action) {
        try { action.run(); } catch (RuntimeException e) {
            System.out.println(e.getClass() + " " + Arrays.stream(e.getStackTrace()).map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda$")).toList());
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        long big = 1L << 40;
        double half = 0.5;
        Wide wide = (a, b, c, d) -> a + b + c + d + big + half;
        Function<Integer, Integer> boxed = new CallSites()::twice;
        ToLongFunction<String> widened = String::length;
        IntFunction<Object> general = CallSites::same;
        ToIntFunction<Integer> generic = CallSites::same;
        Function<String, StringBuilder> made = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        Consumer<List<Long>> dropped = List::size;
        LongConsumer droppedWide = Long::reverse;
        Supplier<Class<?>> caller = () -> MethodHandles.lookup().lookupClass();
        dropped.accept(List.of());
        droppedWide.accept(1);
        System.out.println(List.of(wide.of(1, (byte) -2, 3, 'a'), boxed.apply(21), widened.applyAsLong("four"), general.apply(7), generic.applyAsInt(8),
            made.apply("ab").reverse(), array.apply(3).length, new Greeter() {}.later().get(), caller.get()));
        fails(() -> ((Function) boxed).apply("text"));
        fails(() -> boxed.apply(null));

        Set<Object> instances = new HashSet<>();
        for (int i = 0; i < 3; i++) instances.addAll(List.of((Runnable) () -> {}, (LongSupplier) () -> big + args.length));
        Class<?> lambda = boxed.getClass();
        System.out.println(instances.size() + " " + lambda.isHidden() + lambda.isSynthetic() + lambda.getModifiers() + " " + lambda.getNestHost() + " "
            + lambda.getName().replaceAll("\\$\\d+|/.*", "") + " " + lambda.getDeclaredMethods().length + lambda.getDeclaredConstructors().length + lambda.getDeclaredFields()[0].getName());

        Object silent = new Object() { @Override public String toString() { return null; } }, loud = new Object() { @Override public String toString() { throw new IllegalStateException(); } };
        String none = null, empty = "", last = "";
        for (int i = 0; i < 31_000; i++) {
            String text = "é€" + (byte) i + (char) ('a' + i % 26) + (i % 2 == 0) + big * i + 1f / i + half + none + silent + "\0.";
            if (i % 10_000 == 0) System.out.println(text);
            last = text;
        }
        System.out.println(last + (empty + empty == empty) + ("\1" + big + "\2").length());
        try { last = "a" + loud; } catch (IllegalStateException e) { System.out.println(e.getStackTrace().length); }

        All all = new All(true, (byte) -1, (short) 2, 'c', 3, big, Float.NaN, -0.0, null, List.of(1));
        System.out.println(all + " " + all.hashCode() + " " + new Empty() + new Empty().hashCode() + new Empty().equals(new Empty()) + all.equals(null) + all.equals(last)
            + all.equals(new All(true, (byte) -1, (short) 2, 'c', 3, big, Float.NaN, -0.0, null, List.of(1)))
            + all.equals(new All(true, (byte) -1, (short) 2, 'c', 3, big, Float.NaN, 0.0, null, List.of(1))));
    }
}
