package helpers;

public final class Steps {
    public interface Step { Object run() throws Throwable; }

    /** Prints a step's result, or the class of what it throws. */
    public static void show(String label, Step step) {
        Object result;
        try {
            result = step.run();
        } catch (Throwable t) {
            result = "throws " + t.getClass().getName();
        }
        System.out.println(label + ": " + result);
    }
}
