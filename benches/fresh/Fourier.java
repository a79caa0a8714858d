// A fast Fourier transform with its sines computed as it goes.
import helpers.Benchmark;
import java.util.*;

public class Fourier extends Benchmark {
    static void transform(double[] real, double[] imaginary) {
        int n = real.length;
        for (int i = 0; i < n; i++) {
            int j = Integer.reverse(i) >>> Integer.numberOfLeadingZeros(n) + 1;
            if (i < j) { double r = real[i]; real[i] = real[j]; real[j] = r; }
        }
        for (int half = 1; half < n; half *= 2) {
            for (int k = 0; k < half; k++) {
                double c = Math.cos(Math.PI * k / half), s = -Math.sin(Math.PI * k / half);
                for (int i = k; i < n; i += 2 * half) {
                    double r = c * real[i + half] - s * imaginary[i + half], m = s * real[i + half] + c * imaginary[i + half];
                    real[i + half] = real[i] - r; imaginary[i + half] = imaginary[i] - m;
                    real[i] += r; imaginary[i] += m;
                }
            }
        }
    }

    @Override protected long iteration(int round) {
        Random random = new Random(round);
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            double[] real = random.doubles(2048).toArray();
            transform(real, new double[2048]);
            sum += Math.round(real[i] * 1000);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception { new Fourier().time(args); }
}
