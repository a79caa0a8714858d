import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/** A loader that overrides findClass to read from a folder outside the class path. */
public class FolderLoader extends ClassLoader {
    public static class Greeter {
        public static String greet(String name) {
            return "Hello, " + name + ", from " + Greeter.class.getClassLoader().getClass().getName();
        }
    }

    private final Path folder;

    /** Its parent is the bootstrap loader, so the class path is never searched. */
    FolderLoader(Path folder) {
        super(null);
        this.folder = folder;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try {
            byte[] bytes = Files.readAllBytes(folder.resolve(name + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public static void main(String[] args) throws Exception {
        String name = "FolderLoader$Greeter";
        Path folder = Files.createTempDirectory("plugins");
        Path file = folder.resolve(name + ".class");
        Files.copy(Paths.get(FolderLoader.class.getResource(name + ".class").toURI()), file, StandardCopyOption.REPLACE_EXISTING);

        Class<?> greeter = new FolderLoader(folder).loadClass(name);
        System.out.println(greeter.getMethod("greet", String.class).invoke(null, "world"));
        System.out.println("the same class as the class path's: " + (greeter == Greeter.class));
        Files.delete(file);
        Files.delete(folder);
    }
}
