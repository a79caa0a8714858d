//! The library's own plumbing: `Unsafe`, the launcher, the built-in loaders and the boot layer.

use super::known::classes;

classes! {
    innocuous_thread = [8: "sun/misc/InnocuousThread", 11: "jdk/internal/misc/InnocuousThread"] {}
    unsafe_access = [8: "sun/misc/Unsafe", 11: "jdk/internal/misc/Unsafe"] {
        native ADDRESS_SIZE = [8: "addressSize", 11: "addressSize0"] [8: "()I", 17: GONE];
        native ALLOCATE_INSTANCE = "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;";
        native ALLOCATE_MEMORY = [8: "allocateMemory", 11: "allocateMemory0"] "(J)J";
        native ARRAY_BASE_OFFSET = [8: "arrayBaseOffset", 11: "arrayBaseOffset0"] "(Ljava/lang/Class;)I";
        native ARRAY_INDEX_SCALE = [8: "arrayIndexScale", 11: "arrayIndexScale0"] "(Ljava/lang/Class;)I";
        native COPY_MEMORY = [8: "copyMemory", 11: "copyMemory0"] "(Ljava/lang/Object;JLjava/lang/Object;JJ)V";
        native COPY_SWAP_MEMORY = "copySwapMemory0" [11: "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V"];
        native DEFINE_ANONYMOUS_CLASS = [8: "defineAnonymousClass", 11: "defineAnonymousClass0"] [
            8: "(Ljava/lang/Class;[B[Ljava/lang/Object;)Ljava/lang/Class;",
            17: GONE,
        ];
        native DEFINE_CLASS = [8: "defineClass", 11: "defineClass0"]
            "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;";
        native ENSURE_CLASS_INITIALIZED = [8: "ensureClassInitialized", 11: "ensureClassInitialized0"]
            "(Ljava/lang/Class;)V";
        native FREE_MEMORY = [8: "freeMemory", 11: "freeMemory0"] "(J)V";
        native FULL_FENCE = "fullFence" "()V";
        native GET_LOAD_AVERAGE = [8: "getLoadAverage", 11: "getLoadAverage0"] "([DI)I";
        native GET_UNCOMPRESSED_OBJECT = "getUncompressedObject" [11: "(J)Ljava/lang/Object;"];
        native IS_BIG_ENDIAN = "isBigEndian0" [11: "()Z", 17: GONE];
        native LOAD_FENCE = "loadFence" [8: "()V", 21: GONE];
        native MONITOR_ENTER = "monitorEnter" [8: "(Ljava/lang/Object;)V", 11: GONE];
        native MONITOR_EXIT = "monitorExit" [8: "(Ljava/lang/Object;)V", 11: GONE];
        native OBJECT_FIELD_OFFSET = [8: "objectFieldOffset", 11: "objectFieldOffset0"] "(Ljava/lang/reflect/Field;)J";
        native OBJECT_FIELD_OFFSET_BY_NAME = "objectFieldOffset1" [11: "(Ljava/lang/Class;Ljava/lang/String;)J"];
        native PAGE_SIZE = "pageSize" [8: "()I", 17: GONE];
        native PARK = "park" "(ZJ)V";
        native REALLOCATE_MEMORY = [8: "reallocateMemory", 11: "reallocateMemory0"] "(JJ)J";
        native SET_MEMORY = [8: "setMemory", 11: "setMemory0"] "(Ljava/lang/Object;JJB)V";
        native SHOULD_BE_INITIALIZED = [8: "shouldBeInitialized", 11: "shouldBeInitialized0"] "(Ljava/lang/Class;)Z";
        native STATIC_FIELD_BASE = [8: "staticFieldBase", 11: "staticFieldBase0"]
            "(Ljava/lang/reflect/Field;)Ljava/lang/Object;";
        native STATIC_FIELD_OFFSET = [8: "staticFieldOffset", 11: "staticFieldOffset0"] "(Ljava/lang/reflect/Field;)J";
        native STORE_FENCE = "storeFence" [8: "()V", 21: GONE];
        native THROW_EXCEPTION = "throwException" "(Ljava/lang/Throwable;)V";
        native TRY_MONITOR_ENTER = "tryMonitorEnter" [8: "(Ljava/lang/Object;)Z", 11: GONE];
        native UNALIGNED_ACCESS = "unalignedAccess0" [11: "()Z", 17: GONE];
        native UNPARK = "unpark" "(Ljava/lang/Object;)V";
        native WRITEBACK = "writeback0" [17: "(J)V"];
        native WRITEBACK_POST_SYNC = "writebackPostSync0" [17: "()V"];
        native WRITEBACK_PRE_SYNC = "writebackPreSync0" [17: "()V"];
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    unsafe_constants = [17: "jdk/internal/misc/UnsafeConstants"] {
        static ADDRESS_SIZE: i32 = "ADDRESS_SIZE0" "I";
        static PAGE_SIZE: i32 = "PAGE_SIZE" "I";
        static UNALIGNED_ACCESS: bool = "UNALIGNED_ACCESS" "Z";
    }
    scoped_memory_access = [17: "jdk/internal/misc/ScopedMemoryAccess"] {
        native CLOSE_SCOPE = "closeScope0" [
            17: "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z",
            21: "(Ljdk/internal/foreign/MemorySessionImpl;)Z",
            25: "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V",
        ];
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    vm = [8: "sun/misc/VM", 11: "jdk/internal/misc/VM"] {
        static_native GET_NANO_TIME_ADJUSTMENT = "getNanoTimeAdjustment" [11: "(J)J"];
        static_native GET_RUNTIME_ARGUMENTS = "getRuntimeArguments" [11: "()[Ljava/lang/String;"];
        static_native INITIALIZE = "initialize" "()V";
        static_native INITIALIZE_FROM_ARCHIVE = "initializeFromArchive" [11: "(Ljava/lang/Class;)V", 17: GONE];
        // Early updates of JDK 8 have the older name.
        static_native LATEST_USER_DEFINED_LOADER = [7: "latestUserDefinedLoader", 8: "latestUserDefinedLoader0"]
            "()Ljava/lang/ClassLoader;";
    }
    vm_support = [8: "sun/misc/VMSupport", 11: "jdk/internal/vm/VMSupport"] {
        method SERIALIZE_PROPERTIES = "serializePropertiesToByteArray" "()[B";
        method SERIALIZE_AGENT_PROPERTIES = "serializeAgentPropertiesToByteArray" "()[B";
        static_native GET_VM_TEMPORARY_DIRECTORY = "getVMTemporaryDirectory" "()Ljava/lang/String;";
        static_native INIT_AGENT_PROPERTIES = "initAgentProperties" "(Ljava/util/Properties;)Ljava/util/Properties;";
    }
    raw_properties = [17: "jdk/internal/util/SystemProps$Raw"] {
        static_native VM_PROPERTIES = "vmProperties" "()[Ljava/lang/String;";
    }
    preview_features = [21: "jdk/internal/misc/PreviewFeatures"] {
        static_native IS_PREVIEW_ENABLED = "isPreviewEnabled" "()Z";
    }
    vector_support = [17: "jdk/internal/vm/vector/VectorSupport"] {
        static_native GET_CPU_FEATURES = "getCPUFeatures" [25: "()Ljava/lang/String;"];
        static_native GET_MAX_LANE_COUNT = "getMaxLaneCount" "(Ljava/lang/Class;)I";
        static_native REGISTER_NATIVES = "registerNatives" "()I";
    }
    perf = [8: "sun/misc/Perf", 11: "jdk/internal/perf/Perf"] {
        native ATTACH = "attach0" [21: "(I)Ljava/nio/ByteBuffer;"];
        native ATTACH_AS_USER = "attach" [8: "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", 21: GONE];
        native CREATE_BYTE_ARRAY = "createByteArray" "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;";
        native CREATE_LONG = "createLong" "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;";
        native DETACH = "detach" "(Ljava/nio/ByteBuffer;)V";
        native HIGH_RES_COUNTER = "highResCounter" "()J";
        native HIGH_RES_FREQUENCY = "highResFrequency" "()J";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    gc_latency = [8: "sun/misc/GC", 11: "sun/rmi/transport/GC"] {
        static_native MAX_OBJECT_INSPECTION_AGE = "maxObjectInspectionAge" "()J";
    }
    class_data_sharing = [17: "jdk/internal/misc/CDS"] {
        static_native DEFINE_ARCHIVED_MODULES = "defineArchivedModules"
            "(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V";
        static_native DUMP_CLASS_LIST = "dumpClassList" "(Ljava/lang/String;)V";
        static_native DUMP_DYNAMIC_ARCHIVE = "dumpDynamicArchive" "(Ljava/lang/String;)V";
        static_native GET_CDS_CONFIG_STATUS = "getCDSConfigStatus" [25: "()I"];
        static_native GET_RANDOM_SEED_FOR_DUMPING = "getRandomSeedForDumping" "()J";
        static_native INITIALIZE_FROM_ARCHIVE = "initializeFromArchive" "(Ljava/lang/Class;)V";
        static_native IS_DUMPING_ARCHIVE = "isDumpingArchive0" [17: "()Z", 25: GONE];
        static_native IS_DUMPING_CLASS_LIST = "isDumpingClassList0" [17: "()Z", 25: GONE];
        static_native IS_SHARING_ENABLED = "isSharingEnabled0" [17: "()Z", 25: GONE];
        static_native LOG_LAMBDA_FORM_INVOKER = "logLambdaFormInvoker" "(Ljava/lang/String;)V";
        static_native NEEDS_CLASS_INIT_BARRIER = "needsClassInitBarrier0" [25: "(Ljava/lang/Class;)Z"];
    }
    url_class_path = [8: "sun/misc/URLClassPath", 11: "jdk/internal/loader/URLClassPath"] {
        static_native GET_LOOKUP_CACHE_URLS = "getLookupCacheURLs" [
            8: "(Ljava/lang/ClassLoader;)[Ljava/net/URL;",
            11: GONE,
        ];
    }
    signal = [8: "sun/misc/Signal", 11: "jdk/internal/misc/Signal"] {
        method DISPATCH = "dispatch" "(I)V";
        static_native FIND_SIGNAL = [8: "findSignal", 11: "findSignal0"] "(Ljava/lang/String;)I";
        static_native HANDLE = "handle0" "(IJ)J";
        static_native RAISE = "raise0" "(I)V";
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
    boot_loader = [11: "jdk/internal/loader/BootLoader"] {
        static_native GET_SYSTEM_PACKAGE_LOCATION = "getSystemPackageLocation" "(Ljava/lang/String;)Ljava/lang/String;";
        static_native GET_SYSTEM_PACKAGE_NAMES = "getSystemPackageNames" "()[Ljava/lang/String;";
        static_native SET_BOOT_LOADER_UNNAMED_MODULE = "setBootLoaderUnnamedModule0" "(Ljava/lang/Module;)V";
    }
    modules = [11: "jdk/internal/module/Modules"] {
        method ADD_READS = "addReads" "(Ljava/lang/Module;Ljava/lang/Module;)V";
        method ADD_EXPORTS = "addExports" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
        method ADD_OPENS = "addOpens" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
        method ADD_USES = "addUses" "(Ljava/lang/Module;Ljava/lang/Class;)V";
        method ADD_PROVIDES = "addProvides" "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V";
        method LOAD_MODULE = "loadModule" "(Ljava/lang/String;)Ljava/lang/Module;";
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

/// How the names end of those methods of `ScopedMemoryAccess` that check an arena and then touch its memory.
pub const SCOPED_ACCESS_SUFFIX: &[u8] = b"Internal";
