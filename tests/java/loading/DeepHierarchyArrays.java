// Arrays are covariant however deep the hierarchy of their component is.
//: modes tiered
//: options -Xss16m
import helpers.ClassFiles;
import helpers.Definer;
import java.io.Serializable;
import java.lang.reflect.Array;

public class DeepHierarchyArrays {
    static Class<?> arrayOf(Class<?> component) { return Array.newInstance(component, 0).getClass(); }

    public static void main(String[] args) {
        Definer loader = new Definer();
        Class<?>[] levels = new Class<?>[1500];
        for (int i = 0; i < levels.length; i++) {
            levels[i] = loader.define(ClassFiles.emptyClass("Level" + i, i == 0 ? "java/util/ArrayList" : "Level" + (i - 1)));
        }
        Class<?> deepest = arrayOf(arrayOf(levels[levels.length - 1]));
        int above = 0, below = 0;
        for (Class<?> level : levels) {
            if (arrayOf(arrayOf(level)).isAssignableFrom(deepest)) above++;
            if (deepest.isAssignableFrom(arrayOf(arrayOf(level)))) below++;
        }
        System.out.println(above + " " + below);
        Class<?>[] others = {
            Object.class, Cloneable.class, Serializable.class, Object[].class, Cloneable[].class, Serializable[].class,
            Iterable[].class, Object[][].class, Iterable[][].class, java.util.List[][].class, Runnable[][].class,
            java.util.AbstractList[][].class, Object[][][].class,
        };
        for (Class<?> other : others) System.out.println(other.getSimpleName() + " " + other.isAssignableFrom(deepest));
    }
}
