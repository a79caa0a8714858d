// An idle program gives back the memory of what it has dropped. java does not by default, so there nothing is measured.
//: jdks 17
//: options -Xmx512m
//: modes tiered
import java.nio.file.*;

public class IdleMemory {
    static final Object[] KEPT = new Object[2_000_000];
    static Object[] data = new Object[2_000_000];

    static long residentMegabytes() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(it -> it.startsWith("RssAnon")).findAny().get();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < data.length; i++) data[i] = new byte[100];
        // These cards stay marked while the array is young, which must not pass for work.
        byte[] shared = new byte[1 << 20];
        for (int i = 0; i < KEPT.length; i += 100) KEPT[i] = shared;
        long full = residentMegabytes();
        data = null;
        boolean isGivenBack = !System.getProperty("java.vm.name").contains("rjit");
        for (int turn = 0; turn < 100 && !isGivenBack; turn++) {
            Thread.sleep(500);
            isGivenBack = residentMegabytes() < full / 4;
        }
        System.out.println("given back " + isGivenBack);
    }
}
