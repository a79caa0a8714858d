// Static finals that are changed after a few calls, before `java` would have compiled their readers.
//: options -Xbatch
//: compiled ChangedStaticFinals.read ChangedStaticFinals.sum
//: stress 5000
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import sun.misc.Unsafe;

public class ChangedStaticFinals {
    static final StringBuilder LOG = new StringBuilder("first");
    static final int LEVEL = Integer.getInteger("level", 1);

    static int read() {
        return LOG.length() * LEVEL;
    }

    static void sum(int calls) {
        long sum = 0;
        for (int i = 0; i < calls; i++) sum += read();
        System.out.println(sum);
    }

    public static void main(String[] args) throws Exception {
        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        Unsafe unsafe = (Unsafe) theUnsafe.get(null);
        sum(70);
        Field log = ChangedStaticFinals.class.getDeclaredField("LOG");
        unsafe.putObject(unsafe.staticFieldBase(log), unsafe.staticFieldOffset(log), new StringBuilder("the second"));
        sum(70);
        Field level = ChangedStaticFinals.class.getDeclaredField("LEVEL");
        if (System.getProperty("java.version").startsWith("1.8")) {
            Field modifiers = Field.class.getDeclaredField("modifiers");
            modifiers.setAccessible(true);
            modifiers.setInt(level, level.getModifiers() & ~Modifier.FINAL);
            level.setInt(null, 7);
        } else {
            unsafe.putInt(unsafe.staticFieldBase(level), unsafe.staticFieldOffset(level), 7);
        }
        sum(1_000_000);
    }
}
