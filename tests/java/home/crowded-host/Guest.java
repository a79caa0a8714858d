import java.util.*;

public class Guest {
    static void work() {
        Map<Integer, String> kept = new HashMap<>();
        for (int i = 0; i < 300_000; i++) kept.put(i % 5000, Integer.toString(i));
        System.out.println(kept.values().stream().mapToInt(String::hashCode).sum());
    }
}
