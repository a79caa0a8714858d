// An object whose only reference was an argument is collected once the callee has dropped it.
//: options -Xbatch -Xmx128m
//: compiled DroppedArgument$Link.<init>
//: stress 5000
import static helpers.Reachability.verdict;
import java.lang.ref.WeakReference;

public class DroppedArgument {
    interface Sink { String take(Object value); }

    static String byStatic(Object value) {
        WeakReference<Object> weak = new WeakReference<>(value);
        value = null;
        return verdict(weak);
    }

    static String bySecond(long other, Object value) {
        WeakReference<Object> weak = new WeakReference<>(value);
        value = null;
        return verdict(weak);
    }

    static class Instance implements Sink {
        public String take(Object value) {
            WeakReference<Object> weak = new WeakReference<>(value);
            value = null;
            return verdict(weak);
        }
    }

    static Object make() { return new byte[1000]; }

    /** Walks a list that grows ahead of it, so that only the current link need stay. */
    static class Link {
        final byte[] payload = new byte[1 << 20];
        Link next;
    }

    static int walk(Link link) {
        int steps = 0;
        for (; steps < 1500; steps++) link = link.next = new Link();
        return steps;
    }

    public static void main(String[] args) {
        System.out.println("new object: " + byStatic(new Object()));
        System.out.println("result of a call: " + byStatic(make()));
        System.out.println("second argument: " + bySecond(1, new int[3]));
        System.out.println("virtual call: " + new Instance().take(new Object()));
        Sink sink = new Instance();
        System.out.println("interface call: " + sink.take(make()));
        try {
            System.out.println("walked " + walk(new Link()));
        } catch (OutOfMemoryError e) {
            System.out.println("out of memory");
        }
    }
}
