import com.sun.tools.attach.VirtualMachine;
import java.io.*;
import java.lang.management.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import javax.management.*;
import javax.management.remote.*;
import sun.jvmstat.monitor.*;
import sun.tools.attach.HotSpotVirtualMachine;

/** Does to a service on the VM under test what jcmd, jinfo, jmap and jstat do, without a process for each. */
public class Operator {
    static HotSpotVirtualMachine vm;

    /** The attach client's stream cuts readAllBytes short. */
    static String text(InputStream answer) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        answer.transferTo(all);
        return all.toString();
    }

    static String jcmd(String line) throws IOException { return text(vm.executeJCmd(line)); }
    static String answer(String line) { try { return jcmd(line); } catch (IOException e) { return e.getMessage(); } }
    static void show(String what, Object answer) { System.out.println(what + ": " + answer); }

    /** The format's name, the last record's tag, and whether the dump has over 16 MB. */
    static String unpack(Path file) throws IOException {
        byte[] dump = new java.util.zip.GZIPInputStream(Files.newInputStream(file)).readAllBytes();
        return new String(dump, 0, 18) + " " + dump[dump.length - 9] + " " + (dump.length > 16 << 20);
    }

    static void causes(MonitoredVm counters) throws Exception {
        for (String command : List.of("GC.run", "GC.class_histogram", "GC.heap_dump " + Path.of("live.hprof").toAbsolutePath())) {
            Object before = counters.findByName("sun.gc.lastCause").getValue();
            jcmd(command);
            for (int i = 0; i < 1000 && counters.findByName("sun.gc.lastCause").getValue().equals(before); i++) Thread.sleep(10);
            show("cause", counters.findByName("sun.gc.lastCause").getValue());
        }
    }

    static void flags() throws IOException {
        text(vm.setFlag("HeapDumpOnOutOfMemoryError", "1"));
        jcmd("VM.set_flag HeapDumpPath late.hprof");
        show("set", (text(vm.printFlag("HeapDumpOnOutOfMemoryError")) + text(vm.printFlag("HeapDumpPath"))).lines().toList());
        show("origins", jcmd("VM.flags -all").lines().filter(line -> line.matches(".* HeapDump(On\\w+|Path) .*")).map(line -> line.replaceAll(".*?\\{(.*)", "{$1")).toList());
        show("dated", jcmd("VM.uptime -date").matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}[+-]\\d{4}: [\\d.]+ s\n"));
        for (String options : List.of("-parallel=1", "-all")) show("histogram " + options, jcmd("GC.class_histogram " + options).contains(" Service$Order"));
        text(vm.dumpHeap(Path.of("all.hprof").toAbsolutePath().toString(), "-all"));
        show("dump", new String(Files.readAllBytes(Path.of("all.hprof")), 0, 18));
        Path packed = Path.of("packed.gz").toAbsolutePath();
        show("bad level", answer("GC.heap_dump -gz=10 " + packed).contains("out of range (1-9): 10") + " " + Files.exists(packed));
        show("packed", jcmd("GC.heap_dump -gz=1 " + packed).contains("[" + Files.size(packed) + " bytes") + " " + unpack(packed));
        jcmd("VM.set_flag HeapDumpGzipLevel 1");
        show("level", text(vm.printFlag("HeapDumpGzipLevel")).strip());
    }

    static void agent(MonitoredVm counters) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) { port = free.getLocalPort(); }
        String start = "ManagementAgent.start jmxremote.host=127.0.0.1 jmxremote.port=" + port + " jmxremote.rmi.port=" + port + " jmxremote.ssl=false";
        show("it wants passwords by default", answer(start).contains("Password file not found"));
        jcmd(start + " jmxremote.authenticate=false");
        show("status", jcmd("ManagementAgent.status").lines().findFirst());
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"))) {
            MBeanServerConnection beans = connector.getMBeanServerConnection();
            MemoryMXBean memory = ManagementFactory.getPlatformMXBean(beans, MemoryMXBean.class);
            memory.setVerbose(true);
            memory.gc();
            memory.setVerbose(false);
            long full = (Long) beans.getAttribute(new ObjectName("java.lang:type=GarbageCollector,name=G1 Old Generation"), "CollectionCount");
            for (int i = 0; i < 1000 && !counters.findByName("sun.gc.collector.1.invocations").getValue().equals(full); i++) Thread.sleep(10);
            show("counted", counters.findByName("sun.gc.collector.1.invocations").getValue().equals(full));
        }
        jcmd("ManagementAgent.stop");
        show("status", jcmd("ManagementAgent.status").lines().findFirst());
    }

    /** Each counter in the formulas of jstat's columns exists. */
    static void columns(MonitoredVm counters) throws Exception {
        String options = text(Class.forName("sun.tools.jstat.Jstat").getResourceAsStream("resources/jstat_options"));
        options = options.replaceAll("(?s)/\\*.*?\\*/", "");
        Set<String> missing = new TreeSet<>();
        List<String> names = new Scanner(options).findAll("(sun|java)\\.[\\w.]+").map(found -> found.group()).toList();
        for (String name : names) if (counters.findByName(name) == null) missing.add(name);
        show("missing of many counters", (names.size() > 100) + " " + missing);
        for (String name : List.of("sun.gc.generation.1.space.0.used", "sun.gc.metaspace.used", "sun.ci.totalCompiles", "sun.ci.lastSize", "sun.ci.lastType", "java.cls.loadedClasses", "sun.cls.time"))
            show(name, (Long) counters.findByName(name).getValue() > 0);
    }

    public static void main(String[] words) throws Exception {
        List<String> command = new ArrayList<>(List.of(words));
        command.addAll(List.of("-Xmx32m", "-XX:+UseG1GC", "-Djava.rmi.server.hostname=127.0.0.1", "-cp", System.getProperty("java.class.path"), "Service"));
        Process service = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try {
            BufferedReader output = service.inputReader();
            show("service", output.readLine());
            vm = (HotSpotVirtualMachine) VirtualMachine.attach("" + service.pid());
            VmIdentifier id = new VmIdentifier("" + service.pid());
            MonitoredVm counters = MonitoredHost.getMonitoredHost(id).getMonitoredVm(id);
            flags();
            agent(counters);
            columns(counters);
            causes(counters);
            service.getOutputStream().close();
            List<String> lines = output.lines().toList();
            show("logged", lines.stream().filter(line -> line.contains("[gc] GC(") && line.contains("Pause Full (System.gc())")).count());
            show("at the error", lines.stream().filter(line -> line.startsWith("Dumping")).toList() + " " + unpack(Path.of("late.hprof")));
        } finally {
            service.destroyForcibly();
        }
    }
}
