import java.util.*;

// Members have moved, and so have their lines and constants.
// No line has the number that it had.

@Note(value = "class 2", number = 1L << 40, inner = @Use("inner 2"), unit = java.util.concurrent.TimeUnit.DAYS)
public class Target<B extends Number> extends @Use("super 2") Object {
    @Note("field 2") public List<@Use("element 2") Integer> field;

    public static int length(String other) { return other.trim().length(); }

    public static synchronized Throwable around(Runnable action) { return null; }

    public static Throwable make() {
        return new Throwable();
    }

    @Note("untouched 2") public void untouched() {}

    @Note(value = "method 2", kinds = {int[].class, List.class})
    public <T extends @Use("bound 2") Runnable> @Use("result 2") List<T> method(@Note("parameter 2") List<Long> after) throws @Use("thrown 2") InterruptedException { return null; }

    @Note("constructor 2") public Target(@Note("argument 2") int second) {}
}
