import com.sun.tools.attach.*;
import javax.management.ObjectName;
import javax.management.remote.*;

public class Client {
    public static void main(String[] args) throws Exception {
        for (String target : args) {
            String[] parts = target.split("=");
            System.out.println("== " + parts[0]);
            System.out.println("listed as " + VirtualMachine.list().stream().filter(it -> it.id().equals(parts[1])).map(it -> it.displayName()).findAny());
            try {
                ask(VirtualMachine.attach(parts[1]), parts[0].equals("usual"));
            } catch (AttachNotSupportedException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    static void ask(VirtualMachine vm, boolean throughJmx) throws Exception {
        System.out.println(vm.getSystemProperties().getProperty("target.late").equals("caf\u00e9"));
        System.out.println(vm.getAgentProperties().getProperty("sun.java.command") + ", " + vm.getAgentProperties().getProperty("sun.jvm.args"));
        if (throughJmx) {
            try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
                Object name = connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Name");
                System.out.println("JMX reaches it: " + name.toString().startsWith(vm.id() + "@"));
            }
        }
        vm.detach();
    }
}
