import java.lang.reflect.Field;
import java.util.*;

/** Runs the programs, which extend it, and prints a checksum for each. Arguments: the first seed, and how many. */
public abstract class Generated {
    /** Enough to be compiled, to meet each change of phase, and to be compiled again. */
    private static final int ROUNDS = 2000;
    /** Programs wear their objects down to a few classes and to nulls, so they get new ones this often. */
    private static final int RENEWAL = 50;

    private static final ClassValue<Field[]> FIELDS = new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = type; owner.getName().startsWith("Seed"); owner = owner.getSuperclass()) {
                fields.addAll(List.of(owner.getDeclaredFields()));
            }
            fields.sort(Comparator.comparing(Field::getName));
            fields.forEach(field -> field.setAccessible(true));
            return fields.toArray(new Field[0]);
        }
    };

    /** The round. */
    static int n;
    static int total;
    /** Always false, which the compiler cannot know. */
    static boolean disabled;
    static Object current, kept;
    static Object[] slots;
    private static int noise;

    abstract Object renewRoots();

    abstract Object[] inputs();

    abstract int first(int x, Object a, Object b, boolean flag);

    abstract int second(int x, Object a, Object b, boolean flag);

    static int noise() {
        noise = noise * 1664525 + 1013904223;
        return noise >>> 4 ^ noise >>> 19;
    }

    /** Drops what the driver holds for the program, so that the collection finds garbage. */
    static void collect() {
        current = kept = null;
        Arrays.fill(slots, null);
        System.gc();
    }

    static int mix(int x, Object a) { return a instanceof Integer ? x ^ (Integer) a : x + 1; }

    /** Depends on nothing that differs between VMs: no identity hash, lambda's name or exception's message. */
    private static int digest(Object object, int depth) throws IllegalAccessException {
        if (object == null || object.getClass().isSynthetic()) return object == null ? 0 : 1;
        if (object instanceof Number || object instanceof String) return object.hashCode();
        if (object instanceof int[] numbers) return Arrays.hashCode(numbers);
        int hash = object.getClass().getName().hashCode();
        if (depth == 0) return hash;
        if (object instanceof Object[] elements) {
            for (Object element : elements) hash = hash * 31 + digest(element, depth - 1);
        } else {
            for (Field field : FIELDS.get(object.getClass())) hash = hash * 31 + digest(field.get(object), depth - 1);
        }
        return hash;
    }

    private int call(boolean isFirst, Object[] inputs) {
        Object a = inputs[noise() % inputs.length], b = inputs[noise() % inputs.length];
        current = inputs[noise() % inputs.length];
        boolean flag = noise() % 2 == 0;
        try {
            return isFirst ? first(noise(), a, b, flag) : second(noise(), a, b, flag);
        } catch (RuntimeException e) {
            return digest(e);
        }
    }

    private static int digest(RuntimeException e) { return e.getClass().getName().hashCode(); }

    private long run() throws IllegalAccessException {
        n = total = noise = 0;
        current = kept = null;
        slots = new Object[2];
        // Each pass pushes the nulls of the first objects one reference further away.
        renewRoots();
        renewRoots();
        Object roots = renewRoots();
        Object[] inputs = inputs();
        long hash = 0;
        for (n = 1; n <= ROUNDS; n++) {
            hash = (hash * 31 + call(true, inputs)) * 31 + call(false, inputs) + total;
            if (n % RENEWAL != 0) continue;
            hash = hash * 31 + digest(new Object[] {roots, inputs, kept, slots}, 3);
            try {
                renewRoots();
                inputs = inputs();
            } catch (RuntimeException e) {
                hash += digest(e);
            }
        }
        return hash;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int first = Integer.parseInt(args[0]), seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            Generated program = (Generated) Class.forName("Seed" + seed).getDeclaredConstructor().newInstance();
            System.out.println("seed " + seed + " " + program.run());
        }
    }
}
