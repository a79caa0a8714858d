// RMI's collector thread asks the VM how long ago the whole heap was collected.
//: jdks 11 17 21 25
//: options --add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED
import java.lang.reflect.Method;

public class InspectionAge {
    public static void main(String[] arguments) throws Exception {
        Method age = Class.forName("sun.rmi.transport.GC").getDeclaredMethod("maxObjectInspectionAge");
        age.setAccessible(true);
        System.gc();
        System.out.println((Long) age.invoke(null) >= 0);
    }
}
