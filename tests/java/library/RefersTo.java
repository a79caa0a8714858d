// refersTo tells what a reference holds, and does not keep the referent.
//: jdks 17 21 25
import java.lang.ref.*;

public class RefersTo {
    public static void main(String[] args) throws Exception {
        PhantomReference<Object> phantom = new PhantomReference<>(new Object(), null);
        for (int i = 0; i < 500 && !phantom.refersTo(null); i++) { System.gc(); Thread.sleep(10); }
        System.out.println("cleared " + phantom.refersTo(null) + " " + new WeakReference<>(args).refersTo(args));
    }
}
