// What the VM refuses when a layer defines its modules.
//: jdks 11 17 21 25
//: modes tiered
import static helpers.ClassFiles.emptyClass;
import java.lang.module.*;
import java.util.*;

public class ModuleDefinitions extends ClassLoader {
    /** An empty class. */
    Class<?> define(String name, String parent) {
        byte[] bytes = emptyClass(name, parent);
        return defineClass(null, bytes, 0, bytes.length);
    }

    void layer(String title, String module, String... packages) {
        ModuleReference reference = new ModuleReference(ModuleDescriptor.newModule(module).packages(Set.of(packages)).build(), null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.of(reference).filter(found -> name.equals(module)); }
            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        try {
            ModuleLayer.boot().defineModules(ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(module)), name -> this);
            System.out.println(title + ": made");
        } catch (LayerInstantiationException e) {
            System.out.println(title + ": " + e.getMessage().replaceAll("@[0-9a-f]+", "@id"));
        }
    }

    public static void main(String[] args) {
        ModuleDefinitions loader = new ModuleDefinitions();
        loader.layer("first", "store", "shop.goods");
        System.out.println(loader.define("shop/goods/Item", "java/lang/Object").getModule());
        loader.layer("same name", "store", "shop.other");
        loader.layer("same name and package", "store", "shop.goods");
        loader.layer("same package", "rival", "shop.goods");
        loader.layer("prohibited package", "rival", "java.extra");
        loader.define("loose/goods/Item", "java/lang/Object");
        loader.layer("loaded package", "rival", "loose.goods", "free");
        loader.layer("after a refusal", "rival", "free");
        try {
            loader.define("broken/Item", "Gone");
        } catch (NoClassDefFoundError e) {
            loader.layer("package of a class that did not load", "mended", "broken");
        }
    }
}
