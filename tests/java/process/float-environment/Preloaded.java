import java.util.concurrent.*;
import sun.misc.Signal;

public class Preloaded {
    public static void main(String[] args) throws Exception {
        Floats.show();
        CountDownLatch handled = new CountDownLatch(1);
        Signal.handle(new Signal("TERM"), signal -> { Floats.show(); handled.countDown(); });
        Signal.raise(new Signal("TERM"));
        handled.await();
    }
}
