/** Each loader asks its parent first. The bootstrap loader, at the top, is the VM itself and appears as null. */
public class LoaderChain {
    public static void main(String[] args) {
        for (ClassLoader loader = LoaderChain.class.getClassLoader(); loader != null; loader = loader.getParent()) {
            System.out.println(loader.getClass().getSimpleName());
        }
        System.out.println("String is defined by " + String.class.getClassLoader());
    }
}
