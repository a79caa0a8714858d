// A compiled loop around Thread.onSpinWait reads plain fields anew, as it does under java's compilers.
//: jdks 11 17 21 25
//: options -Xbatch -Xmx64m
//: compiled SpinWaitRereads.await
//: stress 5000
public class SpinWaitRereads {
    boolean ready;

    /** It gives up after its turns, so that it can be made hot on both of its ways out. */
    void await(long turns) {
        while (!ready && --turns != 0) Thread.onSpinWait();
    }

    public static void main(String[] args) throws Exception {
        SpinWaitRereads shared = new SpinWaitRereads();
        for (int i = 0; i < 4000; i++) {
            shared.ready = i % 2 == 0;
            shared.await(5);
        }
        Thread waiter = new Thread(() -> shared.await(Long.MAX_VALUE));
        waiter.setDaemon(true);
        waiter.start();
        Thread.sleep(100);
        shared.ready = true;
        waiter.join(10_000);
        System.out.println("the waiter has ended: " + !waiter.isAlive());
    }
}
