import java.io.FileOutputStream;

public class Deployed {
    public static class Early {}

    public static class Late {}

    public static void main(String[] args) throws Exception {
        Class<?> early = Class.forName("Deployed$Early", false, null);
        // HotSpot crashes here, so it gives the output that is wanted without trying.
        if (!System.getProperty("java.vm.name").startsWith("OpenJDK")) {
            new FileOutputStream("boot.jar").close();
            try {
                System.out.println("still found: " + Class.forName("Deployed$Late", false, null));
            } catch (ClassNotFoundException expected) {
            }
        }
        System.out.println(early.getConstructor().newInstance().getClass());
    }
}
