import java.util.*;

@Note(value = "class 1", number = 1)
public class Target<A> extends @Use("super 1") Object {
    @Note("field 1") public @Use("field type 1") List<String> field;

    @Note("constructor 1") public Target(@Note("argument 1") int first) {}

    @Note(value = "method 1", kinds = {String.class})
    public @Use("result 1") List<String> method(@Note("parameter 1") List<String> before) throws java.io.IOException { return null; }

    @Note("untouched 1") public void untouched() {}

    public static Throwable make() { return new Throwable(); }

    public static synchronized Throwable around(Runnable action) {
        action.run();
        return new Throwable();
    }

    public static int length(String text) { return text.length(); }
}
