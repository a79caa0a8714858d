// A hidden class is not the class that its own name denotes in a descriptor, so passing `this` as that type fails.
//: jdks 17 21 25
//: modes tiered
import static helpers.ClassFiles.bytesOf;
import java.lang.invoke.MethodHandles;

public class HiddenClassOwnName {
    private static int secret = 7;

    static class Peeker implements Runnable {
        public void run() { System.out.println(secret); }
    }

    static void runHidden(String name) throws Exception {
        try {
            Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytesOf(name), true).lookupClass();
            ((Runnable) hidden.getDeclaredConstructor().newInstance()).run();
        } catch (LinkageError e) {
            System.out.println(e.toString().replaceAll("0x[0-9a-f]+", "id"));
        }
    }

    public static void main(String[] args) throws Exception {
        // That the ordinary class has passed says nothing of the hidden one.
        new Template().run();
        runHidden("Template");
        runHidden("SelfContained");
        runHidden("HiddenClassOwnName$Peeker");
    }
}

class Template implements Runnable {
    static void accept(Template template) {
        System.out.println("accepted, hidden: " + template.getClass().isHidden());
    }

    public void run() { accept(this); }
}

class SelfContained implements Runnable {
    int count;

    public void run() {
        Object other = count == 0 ? new SelfContained() : this;
        ((SelfContained) other).count++;
        System.out.println("same class: " + (other.getClass() == getClass()) + ", hidden: " + getClass().isHidden());
    }
}
