package helpers;

import java.util.Arrays;
import java.util.Locale;

/** A program that is timed in rounds. It is a superclass because a lambda would add its bootstrap to the whole run's time. */
public abstract class Benchmark {
    /** Does one round's work, and gives a checksum of it. */
    protected abstract long iteration(int round) throws Exception;

    /** Runs ten rounds, or as many as the first argument says. The median of the later half is the warmed-up time. */
    protected final void time(String[] args) throws Exception {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 10;
        double[] millis = new double[rounds];
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            checksum = checksum * 31 + iteration(round);
            millis[round] = (System.nanoTime() - start) / 1e6;
        }
        System.out.println("checksum " + checksum);
        double[] warm = Arrays.copyOfRange(millis, rounds / 2, rounds);
        Arrays.sort(warm);
        System.err.println(String.format(Locale.ROOT, "steady %.2f", warm[warm.length / 2]));
    }
}
