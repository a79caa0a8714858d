/** A static is 0 from preparation until its initialiser runs. A constant has its value from the start. */
public class Preparation {
    static {
        show("before its initialiser");
    }

    static int value = 123;
    static final int CONSTANT = 456;

    static void show(String when) {
        System.out.println(when + ": value " + value + ", constant " + CONSTANT);
    }

    public static void main(String[] args) {
        show("in main");
    }
}
