package helpers;

import java.util.*;

/** Defines its own copies of some classes that are nested in a test, and leaves all others to its parent. */
public class OwnLoader extends ClassLoader {
    private final String prefix;
    private final List<String> names = new ArrayList<>();

    public OwnLoader(Class<?> test, ClassLoader parent, String... nested) {
        super(parent);
        prefix = test.getName() + "$";
        for (String name : nested) names.add(prefix + name);
    }

    /** With the test's loader as its parent. */
    public OwnLoader(Class<?> test, String... nested) { this(test, test.getClassLoader(), nested); }

    @Override protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!names.contains(name)) return super.loadClass(name, resolve);
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        byte[] bytes = ClassFiles.bytesOf(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    public Class<?> type(String nested) throws ClassNotFoundException { return loadClass(prefix + nested); }

    @SuppressWarnings("unchecked")
    public <T> T make(String nested) throws ReflectiveOperationException { return (T) type(nested).getConstructor().newInstance(); }
}
