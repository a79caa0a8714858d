import java.util.concurrent.CountDownLatch;

/** A superclass is initialised first. One thread runs the initialiser, and others block until it has ended. */
public class Initialisation {
    static final CountDownLatch BEGUN = new CountDownLatch(1);

    static class Parent {
        static {
            System.out.println("Parent, on " + Thread.currentThread().getName());
        }
    }

    static class Child extends Parent {
        static int value;

        static {
            System.out.println("Child, on " + Thread.currentThread().getName());
            BEGUN.countDown();
            pause();
            value = 42;
        }
    }

    static void pause() {
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        new Thread(Child::new, "another thread").start();
        BEGUN.await();
        System.out.println("main waited, and sees " + Child.value);
    }
}
