// Exceptions that the VM raises in hot code: first by surprise, which a trap or a guard finds, and then again and again.
// What was stored before must be there, what comes after must not, and a handler that looks sees the whole exception.
//: options -Xbatch -XX:-OmitStackTraceInFastThrow
//: compiled ImplicitExceptions.stores ImplicitExceptions.unread
//: stress
public class ImplicitExceptions {
    static class Node { int value; long wide; Node next; int[] numbers = {1, 2, 3}; }
    static int progress;

    static int stores(Node first, Node second, double kept) {
        progress = 1;
        first.value++;
        progress = 2;
        second.wide += first.value;
        progress = 3;
        second.next = first;
        return second.numbers.length + (int) kept;
    }

    static int unread(Node node, int index, Object object, int divisor) {
        int reached = 0;
        try {
            reached += node.value;
            reached += 10 + node.numbers[index];
            reached += 100 + ((String) object).length();
            return reached / divisor;
        } catch (NullPointerException | ClassCastException e) {
            return -reached;
        } catch (IndexOutOfBoundsException e) {
            return 1000 + reached;
        } finally {
            progress++;
        }
    }

    static int read(Node node, int index) {
        try {
            return node.numbers[index];
        } catch (RuntimeException e) {
            return e.getClass().getName().length() + e.getStackTrace()[0].getLineNumber();
        }
    }

    static final RuntimeException[] THROWN = {new IllegalStateException(), new IllegalArgumentException(), new NumberFormatException()};

    static int pastHandlers(int kind) {
        try {
            try {
                synchronized (THROWN) {
                    if (kind < THROWN.length) throw THROWN[kind];
                }
                return 0;
            } catch (NumberFormatException e) {
                return 1;
            }
        } catch (IllegalArgumentException e) {
            return Thread.holdsLock(THROWN) ? -1 : 2;
        }
    }

    public static void main(String[] args) {
        Node node = new Node(), other = new Node(), bare = new Node();
        bare.numbers = null;
        long hash = 0;
        for (int i = 0; i < 20_000; i++) {
            int odd = i > 12_000 ? i % 7 : i > 5000 && i % 1000 == 0 ? i / 1000 % 7 : 0;
            try {
                hash = hash * 31 + stores(odd == 1 ? null : node, odd == 2 ? null : odd == 3 ? bare : other, i);
            } catch (NullPointerException e) {
                hash = hash * 31 + progress + e.getStackTrace()[0].getLineNumber() + node.value + other.wide;
            }
            try {
                hash = hash * 31 + unread(odd == 1 ? null : odd == 2 ? bare : node, odd == 3 ? -1 : 1, odd == 4 ? node : "text", odd == 5 ? 0 : 1);
                hash = hash * 31 + read(odd == 1 ? null : node, odd) + pastHandlers(odd == 0 ? 3 : i % 4);
            } catch (ArithmeticException | IllegalStateException e) {
                hash += progress;
            }
            if (i % 4000 == 3999) System.out.println(hash);
        }
    }
}
