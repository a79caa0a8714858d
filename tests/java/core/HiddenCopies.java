// Each hidden class that is made of the same bytes has statics of its own.
//: jdks 17 21 25
import static helpers.ClassFiles.bytesOf;
import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;

public class HiddenCopies {
    public static class Template implements IntSupplier {
        static int calls;
        public int getAsInt() { return ++calls; }
    }

    public static void main(String[] args) throws Exception {
        byte[] template = bytesOf("HiddenCopies$Template");
        for (int n = 0; n < 2; n++) {
            Class<?> hidden = MethodHandles.lookup().defineHiddenClass(template, true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
            IntSupplier supplier = (IntSupplier) hidden.getConstructor().newInstance();
            System.out.println(hidden.isHidden() + " " + hidden.getName().split("/")[0] + " " + hidden.getNestHost() + " " + supplier.getAsInt() + supplier.getAsInt() + Template.calls);
        }
    }
}
