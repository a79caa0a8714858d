import java.util.concurrent.Semaphore;

public class Desk {
    static final Semaphore TURN = new Semaphore(0);
    static volatile boolean waiting, served;
    static Thread guest;

    static int nap(int hours) throws InterruptedException {
        int rested = hours * 2;
        Thread.sleep(20);
        rested++;
        return rested;
    }

    static void visit(String name) {
        try {
            int rested = nap(4);
            TURN.acquire();
            served = true;
            System.out.println(name + " rested " + rested);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void pause() {}

    public static void main(String[] args) throws Exception {
        guest = Thread.ofVirtual().name("guest").start(() -> visit("Ada"));
        while (!TURN.hasQueuedThreads() || guest.getState() != Thread.State.WAITING) Thread.sleep(5);
        pause();
        TURN.release();
        waiting = true;
        guest.join();
    }
}
