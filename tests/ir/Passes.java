/** A method for each pass. Its final IR is in the file of its name. */
public class Passes {
    static class Point { int x, y; }

    static int simplify(int a, int b) { return (a + b) * 1 + (a + b) - (b ^ b); }
    static int select(int a, int b) { return ((a & 1) == 0 ? a : b) + 1; }
    static int deadCode(int a, int b) { int unused = a * b; return a; }
    static int escape(int a, int b) { Point p = new Point(); p.x = a; p.y = b; return p.x - p.y; }
    static int hoist(Point p, int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum * 3 + p.x * p.y; return sum; }
    static int rangeChecks(int[] a, int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum * 3 + a[i + 1]; return sum; }
    static double unroll(double[] a) { double sum = 0; for (int i = 0; i < a.length; i++) sum += a[i]; return sum; }
    static int vectorise(int[] a) { int sum = 0; for (int i = 0; i < a.length; i++) sum += a[i] *= 3; return sum; }

    public static void main(String[] args) {
        for (int i = 0; i < 1100; i++) {
            simplify(i, 1);
            select(i, 1);
            deadCode(i, 1);
            escape(i, 1);
            hoist(new Point(), 3);
            rangeChecks(new int[4], 3);
            unroll(new double[20]);
            vectorise(new int[20]);
        }
    }
}
