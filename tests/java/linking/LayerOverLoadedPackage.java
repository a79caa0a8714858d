// A layer cannot give a loader a module whose package that loader has already defined classes in.
//: jdks 17 21 25
//: modes tiered
import java.io.*;
import java.lang.module.*;
import java.util.*;

public class LayerOverLoadedPackage extends ClassLoader {
    /** An empty class named shop.Item. */
    static byte[] item() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(52);
        out.writeShort(5);
        String[] names = {"shop/Item", "java/lang/Object"};
        for (int i = 0; i < names.length; i++) {
            out.writeByte(1);
            out.writeUTF(names[i]);
            out.writeByte(7);
            out.writeShort(2 * i + 1);
        }
        for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws IOException {
        LayerOverLoadedPackage loader = new LayerOverLoadedPackage();
        byte[] bytes = item();
        Class<?> item = loader.defineClass("shop.Item", bytes, 0, bytes.length);
        ModuleReference store = new ModuleReference(ModuleDescriptor.newModule("store").exports("shop").build(), null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.of(store).filter(found -> name.equals("store")); }
            public Set<ModuleReference> findAll() { return Set.of(store); }
        };
        Configuration resolved = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("store"));
        try {
            ModuleLayer.boot().defineModules(resolved, name -> loader);
            System.out.println("layer made");
        } catch (LayerInstantiationException e) {
            System.out.println("layer refused");
        }
        System.out.println("in a named module: " + item.getModule().isNamed());
    }
}
