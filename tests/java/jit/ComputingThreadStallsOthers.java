// A thread in a long counted loop does not keep the other threads from collecting garbage and finishing.
// Not for JDK 8, whose own `java` does not poll in such a loop.
//: jdks 11 17 21 25
//: options -Xbatch -Xmx64m -XX:+UseG1GC
//: timeout 20
//: compiled ComputingThreadStallsOthers.integrate
public class ComputingThreadStallsOthers {
    static volatile double result;
    static volatile byte[] garbage;

    static double integrate(int steps) {
        double sum = 0;
        for (int i = 0; i < steps; i++) sum += Math.sin(i * 1e-3) * Math.cos(i * 1e-4);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) result += integrate(100);
        Thread worker = new Thread(() -> result = integrate(2_000_000_000));
        worker.setDaemon(true);
        worker.start();
        Thread.sleep(200);
        for (int i = 0; i < 200_000; i++) garbage = new byte[1024];
        System.out.println("allocated beside the worker");
    }
}
