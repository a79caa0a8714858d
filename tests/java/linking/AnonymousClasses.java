// JDK 8 and 11 verify the classes that Unsafe defines, as if they were part of their host.
//: jdks 8 11
//: modes tiered
import static helpers.ClassFiles.bytesOf;
import java.io.*;
import java.lang.reflect.Field;
import java.util.function.IntSupplier;

public class AnonymousClasses {
    public static class Template implements IntSupplier {
        public int getAsInt() { return 5; }
    }

    private int secret() { return 7; }

    static void show(byte[] bytes) throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Class<?> type;
        try {
            type = (Class<?>) field.getType().getMethod("defineAnonymousClass", Class.class, byte[].class, Object[].class)
                    .invoke(field.get(null), AnonymousClasses.class, bytes, null);
        } catch (java.lang.reflect.InvocationTargetException e) {
            System.out.println(e.getCause());
            return;
        }
        System.out.println(((IntSupplier) type.newInstance()).getAsInt());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = bytesOf("AnonymousClasses$Template");
        show(bytes);
        // iconst_5, ireturn becomes aconst_null, ireturn.
        show(new String(bytes, "ISO-8859-1").replace("\u0008\u00ac", "\u0001\u00ac").getBytes("ISO-8859-1"));
        // The library makes a serializable lambda's class, which calls its host's private method.
        System.out.println(((IntSupplier & Serializable) new AnonymousClasses()::secret).getAsInt());
    }
}
