import helpers.Rounds;
import java.nio.file.*;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

public class Compile {
    public static void main(String[] args) throws Exception {
        Rounds.time(24, round -> {
            if (ToolProvider.findFirst("javac").get().run(System.out, System.err, args) != 0) throw new AssertionError();
            long sum = 0;
            try (Stream<Path> files = Files.walk(Path.of("out"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) sum += Arrays.hashCode(Files.readAllBytes(file));
            }
            return sum;
        });
    }
}
