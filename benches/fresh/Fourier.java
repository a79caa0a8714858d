// A fast Fourier transform with its sines computed as it goes.
import java.util.*;

public class Fourier {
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

    static long iteration(Random random) {
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            double[] real = random.doubles(2048).toArray();
            transform(real, new double[2048]);
            sum += Math.round(real[i] * 1000);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        double[] millis = new double[10];
        long checksum = 0;
        for (int round = 0; round < millis.length; round++) {
            long start = System.nanoTime();
            checksum = checksum * 31 + iteration(new Random(round));
            millis[round] = (System.nanoTime() - start) / 1e6;
        }
        System.out.println("checksum " + checksum);
        Arrays.sort(millis, 5, 10);
        System.err.println("steady " + millis[7]);
    }
}
