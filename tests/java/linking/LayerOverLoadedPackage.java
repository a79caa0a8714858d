// A layer cannot give a loader a module whose package that loader has already defined classes in.
//: jdks 11 17 21 25
//: modes tiered
import static helpers.ClassFiles.emptyClass;
import java.lang.module.*;
import java.util.*;

public class LayerOverLoadedPackage extends ClassLoader {
    public static void main(String[] args) {
        LayerOverLoadedPackage loader = new LayerOverLoadedPackage();
        byte[] bytes = emptyClass("shop/Item", "java/lang/Object");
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
