import java.nio.file.*;

public class Witness {
    public static void main(String[] args) throws Exception {
        Path home = Paths.get(System.getenv("JAVA_HOME")).toRealPath();
        System.out.println("java.home is in JAVA_HOME: " + Paths.get(System.getProperty("java.home")).startsWith(home));
        boolean isForeign = Files.readAllLines(Paths.get("/proc/self/maps")).stream()
            .anyMatch(line -> line.endsWith("/libjvm.so") && !line.contains(home.toString()));
        System.out.println("another libjvm.so is loaded: " + isForeign);
    }
}
