// The diagnostic bean answers for the flags that are obeyed, and for those by which libraries work out objects' sizes.
//: modes tiered
//: options -Xmx64m -XX:MaxMetaspaceSize=64m -XX:OnError=true -XX:+DisableExplicitGC -XX:MaxRAMPercentage=40.0
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

public class VmOptions {
    public static void main(String[] args) {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"MaxHeapSize", "MaxMetaspaceSize", "OnError", "OnOutOfMemoryError", "DisableExplicitGC",
                "MaxRAMPercentage", "MaxJavaStackTraceDepth", "UseCompressedOops", "ObjectAlignmentInBytes", "Absent"}) {
            try {
                System.out.println(bean.getVMOption(name));
                bean.setVMOption(name, "1");
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
