// The diagnostic bean writes a dump that has virtual threads, with their stacks and monitors.
//: jdks 25
//: modes tiered
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class ThreadsToFile {
    static class Ledger {}
    static class Shelf {}
    static final Object LEDGER = new Ledger(), SHELF = new Shelf();

    static void hold() { synchronized (LEDGER) { for (;;) LockSupport.park(SHELF); } }
    static void want() { synchronized (LEDGER) { throw new AssertionError(); } }
    static void await() { synchronized (SHELF) { try { SHELF.wait(); } catch (InterruptedException e) { throw new AssertionError(e); } } }

    static void start(Thread.Builder builder, String name, Runnable work, Thread.State state) throws Exception {
        Thread thread = builder.name(name).start(work);
        while (thread.getState() != state) Thread.sleep(5);
    }

    public static void main(String[] args) throws Exception {
        start(Thread.ofVirtual(), "holder", ThreadsToFile::hold, Thread.State.WAITING);
        start(Thread.ofVirtual(), "rival", ThreadsToFile::want, Thread.State.BLOCKED);
        start(Thread.ofPlatform().daemon(), "waiter", ThreadsToFile::await, Thread.State.WAITING);
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        List<String> threads = List.of(Files.readString(file).split("\n\n"));
        Files.delete(file);
        for (String name : List.of("holder", "rival", "waiter"))
            threads.stream().filter(thread -> thread.contains('"' + name + '"')).flatMap(String::lines).filter(line -> line.startsWith("#") || line.contains("ThreadsToFile"))
                .forEach(line -> System.out.println(line.replaceAll("^#\\d+ |@\\p{XDigit}+| \\d{4}-.*", "")));
    }
}
