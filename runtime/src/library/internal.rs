//! The library's own plumbing: `Unsafe`, the launcher, the built-in loaders and the boot layer.

use super::known::classes;

classes! {
    unsafe_access = [8: "sun/misc/Unsafe", 11: "jdk/internal/misc/Unsafe"] {}
    unsafe_constants = [17: "jdk/internal/misc/UnsafeConstants"] {
        static ADDRESS_SIZE: i32 = "ADDRESS_SIZE0" "I";
        static PAGE_SIZE: i32 = "PAGE_SIZE" "I";
        static UNALIGNED_ACCESS: bool = "UNALIGNED_ACCESS" "Z";
    }
    scoped_memory_access = [17: "jdk/internal/misc/ScopedMemoryAccess"] {}
    vm = [8: "sun/misc/VM", 11: "jdk/internal/misc/VM"] {}
    signal = [8: "sun/misc/Signal", 11: "jdk/internal/misc/Signal"] {
        method DISPATCH = "dispatch" "(I)V";
    }
    launcher_helper = "sun/launcher/LauncherHelper" {
        static MAIN_TYPE: i32 = "mainType" [21: "I", 25: GONE];
        static IS_STATIC_MAIN: bool = "isStaticMain" [25: "Z"];
        static NO_ARG_MAIN: bool = "noArgMain" [25: "Z"];
        method CHECK_AND_LOAD_MAIN = "checkAndLoadMain" "(ZILjava/lang/String;)Ljava/lang/Class;";
        method MAKE_PLATFORM_STRING = "makePlatformString" "(Z[B)Ljava/lang/String;";
        method SHOW_SETTINGS = "showSettings" [8: "(ZLjava/lang/String;JJJZ)V", 11: "(ZLjava/lang/String;JJJ)V"];
        method SHOW_RESOLVED_MODULES = "showResolvedModules" [11: "()V"];
        method LIST_MODULES = "listModules" [11: "()V"];
        method DESCRIBE_MODULE = "describeModule" [11: "(Ljava/lang/String;)V"];
    }
    platform_class_loader = [
        8: "sun/misc/Launcher$ExtClassLoader",
        11: "jdk/internal/loader/ClassLoaders$PlatformClassLoader",
    ] {}
    application_class_loader = [
        8: "sun/misc/Launcher$AppClassLoader",
        11: "jdk/internal/loader/ClassLoaders$AppClassLoader",
    ] {
        method APPEND_TO_CLASS_PATH = "appendToClassPathForInstrumentation" "(Ljava/lang/String;)V";
    }
    builtin_class_loader = [11: "jdk/internal/loader/BuiltinClassLoader"] {
        field CLASS_PATH: Reference = "ucp" "Ljdk/internal/loader/URLClassPath;";
    }
    native_library = [8: "java/lang/ClassLoader$NativeLibrary", 17: "jdk/internal/loader/NativeLibraries"] {
        method GET_FROM_CLASS = "getFromClass" "()Ljava/lang/Class;";
    }
    boot_loader = [11: "jdk/internal/loader/BootLoader"] {}
    modules = [11: "jdk/internal/module/Modules"] {
        method TRANSFORMED_BY_AGENT = "transformedByAgent" "(Ljava/lang/Module;)V";
    }
    archived_boot_layer = [17: "jdk/internal/module/ArchivedBootLayer"] {
        static INSTANCE: Reference = "archivedBootLayer" "Ljdk/internal/module/ArchivedBootLayer;";
        method ARCHIVE = "archive" "(Ljava/lang/ModuleLayer;)V";
    }
    archived_class_loaders = [17: "jdk/internal/loader/ArchivedClassLoaders"] {
        static INSTANCE: Reference = "archivedClassLoaders" "Ljdk/internal/loader/ArchivedClassLoaders;";
    }
    class_loaders = [11: "jdk/internal/loader/ClassLoaders"] {}
    archived_module_graph = [11: "jdk/internal/module/ArchivedModuleGraph"] {}
    module_builder = [11: "jdk/internal/module/Builder"] {}
    module_bootstrap = [11: "jdk/internal/module/ModuleBootstrap"] {}
    module_loader_mapper = [11: "jdk/internal/module/ModuleLoaderMap$Mapper"] {}
    system_module_finders = [11: "jdk/internal/module/SystemModuleFinders"] {}
}
