import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * `Soak MINUTES COMMAND...` starts a Server, loads it at an even pace, and watches it from outside. It fails if a page is
 * wrong, or if a figure's median in the last third of the run lies too far above that in the middle third.
 */
public class Soak {
    static final int VISITS_PER_SECOND = 20, SECONDS_PER_DEPLOYMENT = 5, ROWS = 6;
    /** In the first third. By its end, even what runs once for each deployment has been compiled. */
    static final int EARLY_DEPLOYMENTS_PER_SECOND = 2;
    static final List<String> APPS = List.of("red", "blue");

    /** Pages of files are left out: each deployment reads some 30 MB of them, which the VM then lets go of again. */
    record Sample(long kilobytes, long threads, long descriptors) {}

    /** It may grow by a share of itself, and by a count. */
    record Figure(String name, ToLongFunction<Sample> of, double share, int slack) {
        long median(List<Sample> samples) {
            return samples.stream().mapToLong(of).sorted().skip(samples.size() / 2).findFirst().orElseThrow();
        }
    }

    static final List<Figure> FIGURES = List.of(
        new Figure("resident anonymous KB", Sample::kilobytes, 0.03, 0),
        new Figure("threads", Sample::threads, 0, 2),
        new Figure("descriptors", Sample::descriptors, 0, 2));

    public static void main(String[] args) throws Exception {
        int seconds = (int) (Double.parseDouble(args[0]) * 60) / ROWS * ROWS;
        if (seconds < ROWS) throw new IllegalArgumentException("too short: " + args[0] + " minutes");
        Process server = new ProcessBuilder(List.of(args).subList(1, args.length)).redirectError(new File("server.log")).start();
        Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
        List<Sample> samples = load(server, seconds);
        server.getOutputStream().close();
        if (server.waitFor() != 0) throw new IOException("the server ended with status " + server.exitValue());
        boolean allLevel = true;
        for (Figure figure : FIGURES) {
            long middle = figure.median(samples.subList(seconds / 3, seconds / 3 * 2));
            long last = figure.median(samples.subList(seconds / 3 * 2, seconds));
            boolean isLevel = last <= middle * (1 + figure.share) + figure.slack;
            System.out.printf("%s: %d, then %d: %s%n", figure.name, middle, last, isLevel ? "level" : "STILL GROWING");
            allLevel &= isLevel;
        }
        System.exit(allLevel ? 0 : 1);
    }

    /** Gives a sample for each second. */
    static List<Sample> load(Process server, int seconds) throws Exception {
        BufferedReader answers = server.inputReader();
        PrintStream orders = new PrintStream(server.getOutputStream(), true);
        int port = Integer.parseInt(answer(answers));
        List<Sample> samples = new ArrayList<>();
        System.out.println("| Minute | Requests | Deployments | Resident anonymous KB | Threads | Descriptors |\n|---:|---:|---:|---:|---:|---:|");
        int deployments = 0;
        long start = System.nanoTime();
        for (int second = 1; second <= seconds; second++) {
            int due = second <= seconds / 3 ? EARLY_DEPLOYMENTS_PER_SECOND : second % SECONDS_PER_DEPLOYMENT == 0 ? 1 : 0;
            for (int n = 0; n < due; n++) {
                orders.println("/" + APPS.get(++deployments % APPS.size()));
                answer(answers);
            }
            for (int n = 0; n < VISITS_PER_SECOND; n++) visit(port, APPS.get(n % APPS.size()), n);
            Thread.sleep(Math.max(0, second * 1000L - (System.nanoTime() - start) / 1_000_000));
            samples.add(sample(Path.of("/proc/" + server.pid())));
            if (second % (seconds / ROWS) == 0) {
                List<Sample> recent = samples.subList(second - seconds / ROWS, second);
                System.out.printf("| %.1f | %d | %d |", second / 60.0, 2 * VISITS_PER_SECOND * second, deployments);
                for (Figure figure : FIGURES) System.out.printf(" %d |", figure.median(recent));
                System.out.println();
            }
        }
        return samples;
    }

    static String answer(BufferedReader answers) throws IOException {
        return Objects.requireNonNull(answers.readLine(), "the server has ended");
    }

    /** A new connection and a new session. */
    static void visit(int port, String app, int n) throws IOException {
        expect(port, "/" + app + "/visits", "keep-alive", app + " 1");
        expect(port, "/" + app + "/table.jsp?n=" + n, "close", app + " × " + n + ": " + 6 * n);
    }

    static void expect(int port, String path, String connection, String text) throws IOException {
        URLConnection http = URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        http.setRequestProperty("Connection", connection);
        http.setReadTimeout(120_000);
        try (InputStream in = http.getInputStream()) {
            String page = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            if (!page.contains(text)) throw new IOException(path + " lacks " + text + ":\n" + page);
        }
    }

    static Sample sample(Path process) throws IOException {
        List<String> status = Files.readAllLines(process.resolve("status"));
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            return new Sample(field(status, "RssAnon:"), field(status, "Threads:"), descriptors.count());
        }
    }

    static long field(List<String> status, String name) {
        return Long.parseLong(status.stream().filter(line -> line.startsWith(name)).findFirst().orElseThrow().split("\\s+")[1]);
    }
}
