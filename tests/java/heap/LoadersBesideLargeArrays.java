// A class of which large arrays are made all the time keeps its own loader alive, and none of those made beside it.
//: jdks 17
//: options -Xmx96m
//: modes tiered
import helpers.ClassFiles;
import helpers.Definer;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.*;

public class LoadersBesideLargeArrays {
    static Object array;

    public static void main(String[] args) {
        List<Class<?>> classes = new ArrayList<>();
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            classes.add(new Definer().define(ClassFiles.emptyClass("Element", "java/lang/Object")));
            loaders.add(new WeakReference<>(classes.get(i).getClassLoader()));
            array = Array.newInstance(classes.get(i), 1);
        }
        System.gc();
        Class<?> kept = classes.get(20);
        classes.clear();
        Random random = new Random(1);
        Object[] churn = new Object[25_000];
        for (int round = 0; round < 5000 && loaders.size() > 1; round++) {
            for (int i = 0; i < 500; i++) churn[random.nextInt(churn.length)] = new byte[1000];
            array = Array.newInstance(kept, 200_000);
            loaders.removeIf(loader -> loader.refersTo(null));
        }
        System.out.println(loaders.size() + " " + loaders.get(0).refersTo(kept.getClassLoader()));
    }
}
