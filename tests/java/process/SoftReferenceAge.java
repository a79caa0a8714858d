// A soft reference is cleared once it has been unused for a time that depends on the free heap. One in use is kept.
//: modes interpreted tiered
//: options -Xmx32m -XX:SoftRefLRUPolicyMSPerMB=10
import java.lang.ref.SoftReference;

public class SoftReferenceAge {
    public static void main(String[] args) throws Exception {
        SoftReference<Object> used = new SoftReference<>(new Object()), idle = new SoftReference<>(new Object());
        System.gc();
        for (int i = 0; i < 3; i++) {
            used.get();
            Thread.sleep(200);
            System.gc();
        }
        System.out.println("in use: " + (used.get() != null) + ", idle: " + (idle.get() != null));
    }
}
