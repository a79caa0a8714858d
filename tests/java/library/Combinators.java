//: jdks 17 21 25
//: stress
// Lambda forms that differ in one detail, so that a warm run must tell their saved classes apart.
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.util.*;
import java.util.function.*;

public class Combinators {
    static class Cat {}
    static class Kitten extends Cat {}
    static class Dog {}

    static String join(int a, String b, long c) { return a + b + c; }
    static int add(int sum, int i) { return sum + i; }
    static int fail(int i) { if (i > 1) throw new IllegalStateException(); return 7 / i; }
    static int tidy(Throwable thrown, int result, int i) { return result + 100; }
    static boolean even(int i) { return i % 2 == 0; }

    static MethodHandle own(String name) throws Exception {
        for (var method : Combinators.class.getDeclaredMethods()) if (method.getName().equals(name)) return lookup().unreflect(method);
        throw new AssertionError(name);
    }

    static void show(MethodHandle handle, Object... arguments) {
        String result = null;
        // Enough calls to have the form customised.
        for (int i = 0; i < 140; i++) {
            try {
                result = Objects.toString(handle.invokeWithArguments(arguments)).replaceAll("@.*", "");
            } catch (Throwable e) {
                result = e.getClass().getName();
            }
        }
        System.out.println(handle + " " + result);
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle join = own("join"), fail = own("fail"), add = own("add");
        List<Class<?>> numbers = List.of(byte.class, short.class, char.class, int.class, long.class, float.class, double.class);
        for (Class<?> to : numbers) show(explicitCastArguments(identity(double.class), methodType(to, double.class)), 70000.75);
        for (Class<?> to : List.of(Cat.class, Kitten.class, Dog.class, Cat[].class, String.class, Runnable.class)) {
            show(identity(Object.class).asType(methodType(to, Object.class)), new Kitten());
        }
        for (Class<?> element : numbers) {
            Object array = arrayConstructor(element.arrayType()).invoke(3);
            show(arrayElementGetter(element.arrayType()), array, 1);
            show(arrayLength(element.arrayType()), array);
            show(zero(element));
        }
        show(insertArguments(join, 0, 1), "a", 2L);
        show(insertArguments(join, 1, "b", 3L), 4);
        show(insertArguments(join, 0, 5, "c", 6L));
        show(permuteArguments(add, methodType(int.class, int.class, int.class), 0, 0), 1, 10);
        show(permuteArguments(add, methodType(int.class, int.class, int.class), 1, 1), 1, 10);
        show(join.asSpreader(Object[].class, 3), (Object) new Object[] {1, "d", 2L});
        show(join.asSpreader(Object[].class, 2), 1, new Object[] {"e"});
        show(foldArguments(add, fail), 1);
        show(filterArguments(add, 1, fail), 1, 1);
        show(countedLoop(constant(int.class, 5), constant(int.class, 1), add));
        for (int i = 0; i < 3; i++) {
            show(guardWithTest(own("even"), fail, identity(int.class)), i);
            show(tryFinally(fail, own("tidy")), i);
            for (Class<? extends Throwable> caught : List.of(ArithmeticException.class, IllegalStateException.class)) {
                show(catchException(fail, caught, dropArguments(constant(int.class, -1), 0, caught)), i);
            }
            MethodHandle[] cases = new MethodHandle[i + 1];
            Arrays.setAll(cases, at -> dropArguments(constant(int.class, at * 11), 0, int.class));
            show(tableSwitch(fail, cases), 1);
        }
    }
}
