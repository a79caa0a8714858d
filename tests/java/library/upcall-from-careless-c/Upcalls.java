import java.lang.foreign.*;
import java.lang.invoke.*;

public class Upcalls {
    static volatile double one = 1, three = 3;

    static void show(int from) { System.out.println(from + " " + Double.toHexString(one / three)); }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("upcalls");
        MethodHandle show = MethodHandles.lookup().findStatic(Upcalls.class, "show", MethodType.methodType(void.class, int.class));
        MemorySegment callback = Linker.nativeLinker().upcallStub(show, FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT), Arena.global());
        MemorySegment function = SymbolLookup.loaderLookup().find("call_back").get();
        MethodHandle call = Linker.nativeLinker().downcallHandle(function, FunctionDescriptor.of(ValueLayout.JAVA_BOOLEAN, ValueLayout.ADDRESS));
        System.out.println((boolean) call.invokeExact(callback));
    }
}
