public class Mill {
    static volatile boolean warm, halt;
    static volatile int turns;

    static final class Sack {
        int weight;
        Sack inner;
        Sack(int weight, Sack inner) { this.weight = weight; this.inner = inner; }
    }

    static void grind(int round) {
        if (round >= 300_000) warm = true;
        turns++;
    }

    static void sleepWhenWarm(int round) throws InterruptedException {
        grind(round);
        if (round % 1000 == 0) Thread.sleep(round >= 300_000 ? 20 : 0);
    }

    static int fill(int round, float moisture) throws InterruptedException {
        long unused = round * 3L;
        Sack sack = new Sack(round, new Sack(1, null));
        synchronized (sack) {
            sleepWhenWarm(round);
        }
        return sack.weight - round + sack.inner.weight + (int) moisture;
    }

    public static void main(String[] args) throws Exception {
        String name = "mill";
        int odd = 0;
        for (int round = 0; odd == 0; round++) {
            int filled = fill(round, 0.5f);
            if (filled != 1) odd = filled;
        }
        System.out.println(name + " " + odd);
        System.out.println(count());
    }

    static long count() {
        long sum = 0;
        boolean done = false;
        for (long i = 0; !done; i++) {
            sum += i;
            if (i == 5_000_000) halt = true;
        }
        return sum < 0 ? -1 : 1;
    }
}
