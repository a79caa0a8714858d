// The folders that are searched for JNI code are those of the JDK's own VM, which differ between its builds.
//: modes tiered
public class LibraryPath {
    public static void main(String[] args) {
        System.out.println(System.getProperty("java.library.path"));
    }
}
