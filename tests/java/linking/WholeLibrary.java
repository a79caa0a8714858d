//: options -Xverify:all
//: modes tiered
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Links every class of the JDK's own library with verification on. */
public class WholeLibrary {
    public static void main(String[] args) throws Exception {
        Path jar = Paths.get(System.getProperty("java.home"), "lib", "rt.jar");
        boolean modular = !Files.exists(jar);
        FileSystem files = modular ? FileSystems.getFileSystem(URI.create("jrt:/")) : FileSystems.newFileSystem(jar, (ClassLoader) null);
        Map<String, Integer> outcomes = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(files.getPath(modular ? "/modules" : "/"))) {
            paths.filter(path -> path.toString().endsWith(".class") && !path.endsWith("module-info.class")).forEach(path -> {
                String name = path.subpath(modular ? 2 : 0, path.getNameCount()).toString().replace('/', '.');
                String outcome = "linked";
                try {
                    Class.forName(name.substring(0, name.length() - 6), false, ClassLoader.getSystemClassLoader()).getFields();
                } catch (ClassNotFoundException e) {
                    outcome = "in a module that is not resolved";
                } catch (LinkageError e) {
                    outcome = name + ": " + e;
                }
                outcomes.merge(outcome, 1, Integer::sum);
            });
        }
        outcomes.forEach((outcome, count) -> System.out.println(count + " " + outcome));
    }
}
