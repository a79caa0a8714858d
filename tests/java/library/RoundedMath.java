// Math's functions are within half an ulp and a little of the true value, agree between tiers, and keep their special cases.
//: options -Xbatch
//: compiled RoundedMath.results
import java.math.*;
import java.util.*;

public class RoundedMath {
    static final MathContext PRECISE = new MathContext(40);
    static final double[] SPECIAL = {0.0, -0.0, 1, -1, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static double[] results(double x, double y) {
        return new double[] {
            Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x), Math.log10(x), Math.pow(x, y),
            Math.pow(x, 2), Math.pow(10, -5), Math.tanh(x), Math.cbrt(x),
        };
    }

    /** The sums of the terms of the exponential series whose number is 0, 1, 2 and 3 modulo 4. */
    static BigDecimal[] series(double x) {
        BigDecimal[] sums = {BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO};
        BigDecimal term = BigDecimal.ONE;
        for (int n = 0; n < 40; n++) {
            sums[n % 4] = sums[n % 4].add(term, PRECISE);
            term = term.multiply(new BigDecimal(x), PRECISE).divide(BigDecimal.valueOf(n + 1), PRECISE);
        }
        return sums;
    }

    static void check(String name, double x, double actual, BigDecimal truth) {
        double ulps = new BigDecimal(actual).subtract(truth).abs().doubleValue() / Math.ulp(actual);
        if (ulps > 0.6) System.out.println(name + "(" + x + ") is off by " + ulps + " ulps");
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double[] inputs = random.doubles(150, 0, 3).toArray();
        double[][] cold = new double[inputs.length][];
        for (int i = 0; i < inputs.length; i++) {
            double x = inputs[i];
            cold[i] = results(x, -x);
            BigDecimal[] sums = series(x);
            check("sin", x, cold[i][0], sums[1].subtract(sums[3]));
            check("cos", x, cold[i][1], sums[0].subtract(sums[2]));
            check("exp", x, cold[i][3], sums[0].add(sums[1]).add(sums[2]).add(sums[3]));
            check("seventh power", x, Math.pow(x, 7), new BigDecimal(x).pow(7));
        }
        int differences = 0;
        for (int i = 0; i < 15_000; i++) {
            int which = i % inputs.length;
            if (!Arrays.equals(cold[which], results(inputs[which], -inputs[which]))) differences++;
        }
        System.out.println(differences + " results have changed");
        System.out.println(Math.pow(Double.longBitsToDouble(0x7ff0000000000001L), 0));
        for (double x : SPECIAL) {
            for (double y : SPECIAL) System.out.print(Math.pow(x, y) + " ");
            System.out.println(Math.pow(x, 0.5) + " " + Math.pow(x, -3) + " " + Math.log(x) + " " + (float) Math.exp(x) + " " + (float) Math.sin(x));
        }
    }
}
