// Code that runs once keeps the objects in its variables, though it never reads them again.
//: modes interpreted tiered
import static helpers.Reachability.verdict;
import java.lang.ref.WeakReference;

public class UnreadVariables {
    static WeakReference<Object> watched;

    static Object watch() {
        Object made = new int[1];
        watched = new WeakReference<>(made);
        return made;
    }

    static String asArgument(Object unread) { return verdict(watched); }

    static String underWideNumber() {
        {
            int first = 0;
            Object second = watch();
        }
        long both = System.nanoTime();
        return verdict(watched);
    }

    static Object fail() {
        System.gc();
        throw new IllegalStateException();
    }

    public static void main(String[] args) {
        System.out.println("argument: " + asArgument(watch()));
        System.out.println("after the call: " + verdict(watched));
        System.out.println("under a long: " + underWideNumber());
        Object unread = watch();
        System.out.println("variable: " + verdict(watched));
        try {
            unread = fail();
        } catch (IllegalStateException e) {
            System.out.println("not overwritten: " + verdict(watched));
        }
        unread = null;
        System.out.println("overwritten: " + verdict(watched));
    }
}
