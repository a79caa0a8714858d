import java.io.FileOutputStream;

public class Deployed {
    public static class Early {}

    public static class Late {}

    public static void main(String[] args) throws Exception {
        Class<?> early = Class.forName("Deployed$Early", false, null);
        new FileOutputStream("boot.jar").close();
        System.out.println(early.getConstructor().newInstance().getClass());
        try {
            System.out.println(Class.forName("Deployed$Late", false, null));
        } catch (ClassNotFoundException e) {
            System.out.println("the other class is gone");
        }
    }
}
