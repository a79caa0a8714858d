// A virtual thread that resumes gets its frames back a few at a time. It must still see them all: when it returns,
// throws, walks its stack or is looked at, and whatever the collector has moved meanwhile.
//: jdks 21 25
//: options -Xbatch
//: compiled DeepContinuations.descend
//: stress 3000
import java.util.concurrent.locks.LockSupport;

public class DeepContinuations {
    static long descend(int depth, int ending, double kept) {
        int[] own = {depth};
        long below;
        if (depth > 0) {
            try {
                below = descend(depth - 1, ending, kept + 1);
            } catch (IllegalStateException e) {
                if (depth % 50 != 0) throw e;
                below = e.getStackTrace().length;
            }
        } else {
            Thread.yield();
            if (ending == 1) throw new IllegalStateException();
            if (ending == 3) LockSupport.park();
            below = ending == 2 ? StackWalker.getInstance().walk(frames -> frames.count()) : 0;
        }
        if (depth % 37 == 0) Thread.yield();
        return below * 3 + own[0] + (long) kept;
    }

    public static void main(String[] args) throws Exception {
        long[] hash = {0};
        Thread worker = Thread.startVirtualThread(() -> {
            for (int round = 0; round < 300; round++) hash[0] = hash[0] * 31 + descend(50 + round % 90, round % 3, round);
        });
        worker.join();
        Thread parked = Thread.startVirtualThread(() -> hash[0] += descend(200, 3, 0));
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.gc();
        System.out.println(java.util.Arrays.stream(parked.getStackTrace()).filter(frame -> frame.getMethodName().equals("descend")).count());
        LockSupport.unpark(parked);
        parked.join();
        System.out.println(hash[0]);
    }
}
