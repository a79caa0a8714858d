// A caller lets go of its arguments whichever way the callee is run, and not before the callee has them.
// Lambdas and method handles are left out, since `java` keeps what passes through them.
//: options -Xbatch -Xmx64m
//: compiled DroppedReferences.walk DroppedReferences.walkRarely
//: stress 200
import static helpers.Reachability.verdict;
import java.lang.ref.WeakReference;

public class DroppedReferences {
    /** A list that grows ahead of its reader, and only fits in the heap if nobody holds its head. */
    static class Link {
        final byte[] payload;
        Link next;

        Link(int size) { payload = new byte[size]; }
    }

    static final int LONG = 2000, LARGE = 50_000;
    static int detours;

    static int walk(Link link, int steps) {
        for (int i = 0; i < steps; i++) link = link.next = new Link(link.payload.length);
        return steps;
    }

    /** Its compiled code is left at the first long walk. */
    static int walkRarely(Link link, int steps) {
        if (steps == LONG) detours++;
        for (int i = 0; i < steps; i++) link = link.next = new Link(link.payload.length);
        return steps;
    }

    static int manyArguments(int a, long b, double c, Object d, Object e, int f, int g, int h, int i, Link link) {
        for (int k = 0; k < LONG; k++) link = link.next = new Link(LARGE);
        return a + f + g + h + i;
    }

    static String collectAndThrow(Object dropped) {
        dropped = null;
        System.gc();
        throw new Unresolved();
    }

    static class Unresolved extends RuntimeException {}

    static class Initialised {
        static { System.gc(); }

        static String join(Object first, Object second) { return first + " " + second; }
    }

    /** The handler alone reads `kept`, and the result goes to the variable that it also reads. */
    static String throughHandler() {
        String kept = new String("kept"), result = new String("old result");
        try {
            result = collectAndThrow(kept);
            return result;
        } catch (Unresolved e) {
            System.gc();
            return kept + ", " + result;
        }
    }

    static Object make() { return new int[1]; }

    static WeakReference<Object> watch(Object value) { return new WeakReference<>(value); }

    static WeakReference<Object> thrownAndCaught() {
        try {
            throw new Unresolved();
        } catch (Unresolved e) {
            return watch(e);
        }
    }

    public static void main(String[] args) {
        System.out.println(Initialised.join(new String("while"), new String("initialising")));
        System.out.println(throughHandler());
        System.out.println("caught exception: " + verdict(thrownAndCaught()));
        System.out.println("result: " + verdict(watch(make())));

        System.out.println("interpreted " + walk(new Link(LARGE), LONG));
        System.out.println("entered at its loop " + walk(new Link(1000), 100_000));
        for (int i = 0; i < 3000; i++) detours += walk(new Link(0), 2) - walkRarely(new Link(0), 2);
        System.out.println("compiled " + walk(new Link(LARGE), LONG));
        System.out.println("deoptimised " + walkRarely(new Link(LARGE), LONG));
        System.out.println("on the stack " + manyArguments(1, 2, 3, "d", "e", 4, 5, 6, 7, new Link(LARGE)));
    }
}
