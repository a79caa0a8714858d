package helpers;

/** A loader that defines whatever it is given. */
public class Definer extends ClassLoader {
    public Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
}
