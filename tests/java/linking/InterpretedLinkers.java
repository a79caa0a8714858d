// Lambda forms that the library interprets reach each way of dispatch, with each kind of argument.
//: options -Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=30
//: modes tiered xcomp
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;

public class InterpretedLinkers {
    long total;

    private String mix(long a, double b, float c, int d, Object e) { return a + " " + b + " " + c + " " + d + " " + e; }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        InterpretedLinkers target = new InterpretedLinkers();
        MethodType mixing = methodType(String.class, long.class, double.class, float.class, int.class, Object.class);
        MethodHandle special = lookup.findSpecial(InterpretedLinkers.class, "mix", mixing, InterpretedLinkers.class).bindTo(target);
        MethodHandle virtual = lookup.findVirtual(Number.class, "doubleValue", methodType(double.class));
        MethodHandle ofInterface = lookup.findVirtual(CharSequence.class, "length", methodType(int.class));
        MethodHandle make = lookup.findConstructor(StringBuilder.class, methodType(void.class, String.class));
        MethodHandle set = lookup.findSetter(InterpretedLinkers.class, "total", long.class);
        MethodHandle parse = lookup.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, NumberFormatException.class);
        MethodHandle all = MethodHandles.filterArguments(special, 1, virtual, null, ofInterface, make.asType(methodType(Object.class, String.class)));
        MethodHandle careful = MethodHandles.catchException(parse, NumberFormatException.class, fallback);
        for (int i = 0; i < 100; i++) {
            set.invoke(target, target.total + (int) careful.invoke(i % 3 == 0 ? "x" : "12"));
            Object text = all.invoke(target.total, i, i / 2f, "four", "made");
            if (i % 20 == 0) System.out.println(text);
        }
    }
}
