// After a stack overflow, each enclosing scope sees its own binding again, on platform and virtual threads.
//: jdks 25
//: modes interpreted tiered
//: options -Xss256k
public class NestedScopedValues {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static int wrong;

    static void descend(int depth, int limit) {
        ScopedValue.where(DEPTH, depth).run(() -> {
            try {
                if (depth < limit) descend(depth + 1, limit);
            } catch (StackOverflowError e) {
                // The scopes within have ended.
            }
            if (DEPTH.get() != depth) wrong++;
        });
    }

    public static void main(String[] args) throws Exception {
        // Classes are initialised while the stack has room.
        descend(0, 3);
        for (int round = 0; round < 10; round++) {
            Thread.Builder builder = round % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual();
            builder.start(() -> {
                descend(0, Integer.MAX_VALUE);
                if (DEPTH.isBound()) wrong++;
            }).join();
        }
        System.out.println("wrong bindings: " + wrong);
    }
}
