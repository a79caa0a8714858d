// A final field that Unsafe writes in a new string or box has its new value, as libraries that avoid a copy expect.
//: options -Xbatch
//: compiled UnsafeOnFinalFields.length UnsafeOnFinalFields.box
//: stress
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class UnsafeOnFinalFields {
    static final Unsafe UNSAFE;
    static final long STRING_VALUE, INTEGER_VALUE;

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            STRING_VALUE = UNSAFE.objectFieldOffset(String.class.getDeclaredField("value"));
            INTEGER_VALUE = UNSAFE.objectFieldOffset(Integer.class.getDeclaredField("value"));
        } catch (ReflectiveOperationException e) {
            throw new Error(e);
        }
    }

    static int length(Object characters) {
        String text = new String();
        UNSAFE.putObject(text, STRING_VALUE, characters);
        return text.length();
    }

    @SuppressWarnings({"removal", "deprecation"})
    static int box(int n) {
        Integer box = new Integer(0);
        int before = box.intValue();
        UNSAFE.putInt(box, INTEGER_VALUE, n);
        return before + box.intValue();
    }

    public static void main(String[] args) {
        Object characters = UNSAFE.getObject("abc", STRING_VALUE);
        int wrong = 0;
        for (int i = 0; i < 5000; i++) if (length(characters) != 3 || box(i) != i) wrong++;
        System.out.println("wrong " + wrong);
    }
}
