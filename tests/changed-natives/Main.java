import java.util.Properties;
import jdk.internal.vm.VMSupport;

public class Main {
    public static void main(String[] arguments) {
        report(() -> VMSupport.getVMTemporaryDirectory(1));
        report(() -> new VMSupport().initAgentProperties(new Properties()));
    }

    static void report(Runnable call) {
        try {
            call.run();
            System.out.println("bound");
        } catch (UnsatisfiedLinkError error) {
            System.out.println(error.getMessage());
        }
    }
}
