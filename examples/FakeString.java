/** No user loader defines a class in java.*, and asking for String always gives the real one. */
public class FakeString extends ClassLoader {
    public static void main(String[] args) throws ClassNotFoundException {
        FakeString loader = new FakeString();
        try {
            loader.defineClass("java.lang.String", new byte[0], 0, 0);
        } catch (SecurityException e) {
            System.out.println(e.getMessage());
        }
        System.out.println("the real String: " + (loader.loadClass("java.lang.String") == String.class));
    }
}
