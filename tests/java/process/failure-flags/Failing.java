import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Failing {
    static Object kept;

    public static void main(String[] args) throws Exception {
        for (String failure : args) {
            try {
                if (failure.equals("array")) kept = new long[Integer.MAX_VALUE];
                if (failure.equals("heap")) kept = new long[1 << 24];
                if (failure.equals("own")) throw new OutOfMemoryError("Java heap space");
                if (failure.equals("fault")) {
                    Field field = Unsafe.class.getDeclaredField("theUnsafe");
                    field.setAccessible(true);
                    ((Unsafe) field.get(null)).putInt(8L, 1);
                }
            } catch (OutOfMemoryError e) {
                System.out.println("caught " + e.getMessage());
            }
        }
    }
}
