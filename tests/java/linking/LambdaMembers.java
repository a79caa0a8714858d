// What reflection shows of a lambda's class.
//: modes tiered
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

public class LambdaMembers {
    static void show(Object lambda) {
        Class<?> type = lambda.getClass();
        Set<String> members = new TreeSet<>();
        for (Member[] some : new Member[][] {type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors()}) {
            for (Member member : some) members.add(member.toString().replace(type.getName(), "Lambda") + (member.isSynthetic() ? " synthetic" : ""));
        }
        System.out.println(Integer.toHexString(type.getModifiers()) + " " + Arrays.toString(type.getInterfaces()) + " " + members);
    }

    void showAll(long number, String text) {
        show((Runnable) () -> {});
        show((LongSupplier) () -> number + text.length());
        show((Supplier<String>) this::toString);
        show((Function<String, Integer>) String::length);
        show((Supplier<Object>) ArrayList::new);
    }

    public static void main(String[] args) {
        new LambdaMembers().showAll(1, "text");
    }
}
