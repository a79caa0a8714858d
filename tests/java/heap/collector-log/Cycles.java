import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.Random;

public class Cycles {
    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        Object[] churn = new Object[50_000];
        for (int round = 0; round < 1000 && !Files.readString(Path.of("gc.log")).matches("(?s).*Concurrent (Sweep|Cleanup).*"); round++) {
            for (int i = 0; i < 10_000; i++) churn[random.nextInt(churn.length)] = new byte[1000];
        }
        WeakReference<Object> dropped = new WeakReference<>(new Object[] {churn});
        System.gc();
        System.out.println("cleared " + dropped.refersTo(null) + " " + churn.length);
        // Of rjit's collectors, only the full one has had no work. G1 has fewer.
        boolean isRjit = System.getProperty("java.vm.name").contains("rjit");
        System.out.println(!isRjit || ManagementFactory.getGarbageCollectorMXBeans().stream()
            .allMatch(bean -> bean.getCollectionCount() > 0 != bean.getName().equals("G1 Old Generation")));
    }
}
