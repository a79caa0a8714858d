import java.util.*;

public class Service {
    static class Order {}
    static final List<Object> KEPT = new ArrayList<>(List.of(new Order()));

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
        try {
            for (;;) KEPT.add(new byte[100_000]);
        } catch (OutOfMemoryError e) {
            KEPT.clear();
        }
    }
}
