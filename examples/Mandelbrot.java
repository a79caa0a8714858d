import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws the Mandelbrot set. The loop in {@code escapeTime} is hot, so it moves into compiled code. */
public class Mandelbrot {
    static final int WIDTH = 78, HEIGHT = 27, LIMIT = 100_000;
    static final String SHADES = " .:-=+*%";

    static int escapeTime(double re, double im) {
        double x = 0, y = 0;
        int steps = 0;
        while (steps < LIMIT && x * x + y * y <= 4) {
            double next = x * x - y * y + re;
            y = 2 * x * y + im;
            x = next;
            steps++;
        }
        return steps;
    }

    static String row(int y) {
        StringBuilder row = new StringBuilder();
        for (int x = 0; x < WIDTH; x++) {
            int steps = escapeTime(-2.1 + 2.8 * x / WIDTH, -1.2 + 2.4 * y / (HEIGHT - 1));
            row.append(steps == LIMIT ? '#' : SHADES.charAt(Math.min(steps / 4, SHADES.length() - 1)));
        }
        return row.toString();
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(0, HEIGHT).mapToObj(Mandelbrot::row).collect(Collectors.joining("\n")));
        System.err.println("Drawn by " + System.getProperty("java.vm.name") + " on Java " + System.getProperty("java.version"));
    }
}
