import java.lang.reflect.*;
import java.util.*;

/** Puts every query to every entry of a class's pool. */
public class Pool {
    static class Base {
        static int inheritedField;

        static void inheritedMethod() {}
    }

    static class Derived extends Base {}

    static class Unloaded {
        static int field;

        static void method() {}
    }

    static class Sample {
        static Object use(String text) {
            Derived.inheritedMethod();
            Unloaded.method();
            Runnable lambda = () -> {};
            lambda.run();
            return new Object[] {Derived.inheritedField, Unloaded.field, 100000, 1L << 40, 1.5f, 2.5, "text", Sample[].class, new Sample()};
        }
    }

    public static void main(String[] args) throws Exception {
        Method getter = Class.class.getDeclaredMethod("getConstantPool");
        getter.setAccessible(true);
        System.out.println(getter.invoke(int.class) + " " + getter.invoke(Sample[].class) + " " + Derived.class);
        // java crashes on the strings of a class that is not linked.
        Object pool = getter.invoke(Class.forName(Sample.class.getName()));
        int size = (Integer) pool.getClass().getMethod("getSize").invoke(pool);
        List<Method> queries = new ArrayList<>(Arrays.asList(pool.getClass().getDeclaredMethods()));
        queries.removeIf(query -> !Modifier.isPublic(query.getModifiers()) || query.getParameterCount() != 1);
        queries.sort(Comparator.comparing((Method query) -> !query.getName().endsWith("IfLoaded")).thenComparing(Method::getName));
        for (Method query : queries) {
            for (int index = -1; index <= size; index++) {
                String answer;
                try {
                    answer = Arrays.deepToString(new Object[] {query.invoke(pool, index)});
                } catch (InvocationTargetException e) {
                    answer = e.getCause().toString();
                }
                // Which of the library's classes this loader has been asked for is up to the VM.
                boolean varies = query.getName().endsWith("IfLoaded") && (answer.equals("[null]") || !answer.contains("Pool$") && answer.startsWith("["));
                if (!varies && !answer.contains("Wrong type")) System.out.println(query.getName() + " " + index + " " + answer);
            }
        }
    }
}
