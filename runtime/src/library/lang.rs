//! `java.lang` and `java.lang.ref`, apart from threads and stacks.

use super::known::classes;

classes! {
    object = "java/lang/Object" {
        method CONSTRUCTOR = "<init>" "()V";
        native CLONE = "clone" "()Ljava/lang/Object;";
        native GET_CLASS = "getClass" "()Ljava/lang/Class;";
        native HASH_CODE = "hashCode" "()I";
        native NOTIFY = "notify" "()V";
        native NOTIFY_ALL = "notifyAll" "()V";
        native WAIT = [8: "wait", 21: "wait0"] "(J)V";
        static_native REGISTER_NATIVES = "registerNatives" [8: "()V", 17: GONE];
    }
    string = "java/lang/String" {
        field VALUE: Reference = "value" [8: "[C", 11: "[B"];
        field CODER: u8 = "coder" [11: "B"];
        method FROM_BUILDER = "<init>" "(Ljava/lang/StringBuilder;)V";
        method VALUE_OF = "valueOf" "(Ljava/lang/Object;)Ljava/lang/String;";
        native INTERN = "intern" "()Ljava/lang/String;";
    }
    // The first three are the words of a mirror that `model::layout` names.
    class = "java/lang/Class" {
        injected VM_CLASS: Trusted<u32> = "vmclass" "I";
        injected VM_SIZE: Trusted<u32> = "vmsize" "I";
        injected VM_STATICS: Trusted<u32> = "vmstatics" "I";
        injected PROTECTION_DOMAIN: Reference = "protectionDomain" "Ljava/lang/Object;";
        injected SIGNERS: Reference = "signers" "Ljava/lang/Object;";
        field CLASS_LOADER: Reference = "classLoader" "Ljava/lang/ClassLoader;";
        field MODULE: Reference = "module" [11: "Ljava/lang/Module;"];
        field COMPONENT_TYPE: Reference = "componentType" [11: "Ljava/lang/Class;"];
        field MODIFIERS: u16 = "modifiers" [25: "C"];
        field PRIMITIVE: bool = "primitive" [25: "Z"];
        field NAME: Reference = "name" "Ljava/lang/String;";
        field CLASS_DATA: Reference = "classData" [17: "Ljava/lang/Object;"];
        field CLASS_REDEFINED_COUNT: i32 = "classRedefinedCount" "I";
        method GET_SIMPLE_NAME = "getSimpleName" "()Ljava/lang/String;";
        native GET_CLASS_ACCESS_FLAGS_RAW = "getClassAccessFlagsRaw0" [21: "()I"];
        native GET_CLASS_FILE_VERSION = "getClassFileVersion0" [21: "()I"];
        native GET_COMPONENT_TYPE = "getComponentType" [8: "()Ljava/lang/Class;", 11: GONE];
        native GET_CONSTANT_POOL = "getConstantPool" [
            8: "()Lsun/reflect/ConstantPool;",
            11: "()Ljdk/internal/reflect/ConstantPool;",
        ];
        native GET_DECLARED_CLASSES = "getDeclaredClasses0" "()[Ljava/lang/Class;";
        native GET_DECLARED_CONSTRUCTORS = "getDeclaredConstructors0" "(Z)[Ljava/lang/reflect/Constructor;";
        native GET_DECLARED_FIELDS = "getDeclaredFields0" "(Z)[Ljava/lang/reflect/Field;";
        native GET_DECLARED_METHODS = "getDeclaredMethods0" "(Z)[Ljava/lang/reflect/Method;";
        native GET_DECLARING_CLASS = "getDeclaringClass0" "()Ljava/lang/Class;";
        native GET_ENCLOSING_METHOD = "getEnclosingMethod0" "()[Ljava/lang/Object;";
        native GET_GENERIC_SIGNATURE = "getGenericSignature0" "()Ljava/lang/String;";
        native GET_INTERFACES = "getInterfaces0" "()[Ljava/lang/Class;";
        native GET_MODIFIERS = "getModifiers" [8: "()I", 25: GONE];
        native GET_NAME = "getName0" [8: "()Ljava/lang/String;", 11: GONE];
        native GET_NEST_HOST = "getNestHost0" [11: "()Ljava/lang/Class;"];
        native GET_NEST_MEMBERS = "getNestMembers0" [11: "()[Ljava/lang/Class;"];
        native GET_PERMITTED_SUBCLASSES = "getPermittedSubclasses0" [17: "()[Ljava/lang/Class;"];
        native GET_PROTECTION_DOMAIN = "getProtectionDomain0" [8: "()Ljava/security/ProtectionDomain;", 25: GONE];
        native GET_RAW_ANNOTATIONS = "getRawAnnotations" "()[B";
        native GET_RAW_TYPE_ANNOTATIONS = "getRawTypeAnnotations" "()[B";
        native GET_RECORD_COMPONENTS = "getRecordComponents0" [17: "()[Ljava/lang/reflect/RecordComponent;"];
        native GET_SIGNERS = "getSigners" [8: "()[Ljava/lang/Object;", 25: GONE];
        native GET_SIMPLE_BINARY_NAME = "getSimpleBinaryName0" [11: "()Ljava/lang/String;"];
        native GET_SUPERCLASS = "getSuperclass" "()Ljava/lang/Class;";
        native INIT_CLASS_NAME = "initClassName" [11: "()Ljava/lang/String;"];
        native IS_ARRAY = "isArray" [8: "()Z", 25: GONE];
        native IS_ASSIGNABLE_FROM = "isAssignableFrom" "(Ljava/lang/Class;)Z";
        native IS_HIDDEN = "isHidden" [17: "()Z"];
        native IS_INSTANCE = "isInstance" "(Ljava/lang/Object;)Z";
        native IS_INTERFACE = "isInterface" [8: "()Z", 25: GONE];
        native IS_PRIMITIVE = "isPrimitive" [8: "()Z", 25: GONE];
        native IS_RECORD = "isRecord0" [17: "()Z"];
        native SET_SIGNERS = "setSigners" [8: "([Ljava/lang/Object;)V", 25: GONE];
        static_native DESIRED_ASSERTION_STATUS = "desiredAssertionStatus0" "(Ljava/lang/Class;)Z";
        static_native FOR_NAME = "forName0"
            "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;";
        static_native GET_PRIMITIVE_CLASS = "getPrimitiveClass" "(Ljava/lang/String;)Ljava/lang/Class;";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    class_loader = "java/lang/ClassLoader" {
        injected VM_LOADER: Trusted<u64> = "vmloader" "J";
        field PARENT: Reference = "parent" "Ljava/lang/ClassLoader;";
        field NAME: Reference = "name" [11: "Ljava/lang/String;"];
        field NAME_AND_ID: Reference = "nameAndId" [11: "Ljava/lang/String;"];
        field PARALLEL_LOCK_MAP: Reference = "parallelLockMap" "Ljava/util/concurrent/ConcurrentHashMap;";
        field UNNAMED_MODULE: Reference = "unnamedModule" [11: "Ljava/lang/Module;"];
        field CLASS_LOADER_VALUE_MAP: Reference = "classLoaderValueMap" [
            11: "Ljava/util/concurrent/ConcurrentHashMap;",
        ];
        method LOAD_CLASS = "loadClass" "(Ljava/lang/String;)Ljava/lang/Class;";
        method ADD_CLASS = "addClass" "(Ljava/lang/Class;)V";
        method GET_SYSTEM_CLASS_LOADER = "getSystemClassLoader" "()Ljava/lang/ClassLoader;";
        method FIND_NATIVE = "findNative" [
            8: "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",
            25: "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
        ];
        native DEFINE_CLASS_FROM_ARRAY_ON_INSTANCE = "defineClass1" [
            8: "(Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;",
            11: GONE,
        ];
        native DEFINE_CLASS_FROM_BUFFER_ON_INSTANCE = "defineClass2" [
            8: "(Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;",
            11: GONE,
        ];
        native DEFINE_CLASS_WITHOUT_SOURCE = "defineClass0" [
            8: "(Ljava/lang/String;[BIILjava/security/ProtectionDomain;)Ljava/lang/Class;",
            11: GONE,
        ];
        native FIND_BOOTSTRAP_CLASS_ON_INSTANCE = "findBootstrapClass" [
            8: "(Ljava/lang/String;)Ljava/lang/Class;",
            17: GONE,
        ];
        native FIND_LOADED_CLASS = "findLoadedClass0" "(Ljava/lang/String;)Ljava/lang/Class;";
        native RESOLVE_CLASS = "resolveClass0" [8: "(Ljava/lang/Class;)V", 11: GONE];
        static_native DEFINE_CLASS_FOR_LOOKUP = "defineClass0" [
            17: "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;",
        ];
        static_native DEFINE_CLASS_FROM_ARRAY = "defineClass1" [
            11: "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;",
        ];
        static_native DEFINE_CLASS_FROM_BUFFER = "defineClass2" [
            11: "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;",
        ];
        static_native FIND_BOOTSTRAP_CLASS = "findBootstrapClass" [17: "(Ljava/lang/String;)Ljava/lang/Class;"];
        static_native REGISTER_NATIVES = "registerNatives" "()V";
        static_native RETRIEVE_DIRECTIVES = "retrieveDirectives" "()Ljava/lang/AssertionStatusDirectives;";
    }
    module = [11: "java/lang/Module"] {
        injected VM_MODULE: Trusted<u64> = "vmmodule" "J";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field LOADER: Reference = "loader" "Ljava/lang/ClassLoader;";
        static_native ADD_EXPORTS = "addExports0" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
        static_native ADD_EXPORTS_TO_ALL = "addExportsToAll0" "(Ljava/lang/Module;Ljava/lang/String;)V";
        static_native ADD_EXPORTS_TO_ALL_UNNAMED = "addExportsToAllUnnamed0" "(Ljava/lang/Module;Ljava/lang/String;)V";
        static_native ADD_READS = "addReads0" "(Ljava/lang/Module;Ljava/lang/Module;)V";
        static_native DEFINE_MODULE = "defineModule0" [
            11: "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/String;)V",
            17: "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V",
        ];
    }
    package = "java/lang/Package" {
        static_native GET_SYSTEM_PACKAGE = "getSystemPackage0" [8: "(Ljava/lang/String;)Ljava/lang/String;", 11: GONE];
        static_native GET_SYSTEM_PACKAGES = "getSystemPackages0" [8: "()[Ljava/lang/String;", 11: GONE];
    }
    system = "java/lang/System" {
        static IN: Reference = "in" "Ljava/io/InputStream;";
        static OUT: Reference = "out" "Ljava/io/PrintStream;";
        static ERR: Reference = "err" "Ljava/io/PrintStream;";
        static BOOT_LAYER: Reference = "bootLayer" [11: "Ljava/lang/ModuleLayer;"];
        method INITIALIZE_SYSTEM_CLASS = "initializeSystemClass" [8: "()V", 11: GONE];
        method INIT_PHASE_1 = "initPhase1" [11: "()V"];
        method INIT_PHASE_2 = "initPhase2" [11: "(ZZ)I"];
        method INIT_PHASE_3 = "initPhase3" [11: "()V"];
        method RUN_FINALIZATION = "runFinalization" "()V";
        static_native ARRAY_COPY = "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V";
        static_native CURRENT_TIME_MILLIS = "currentTimeMillis" "()J";
        static_native IDENTITY_HASH_CODE = "identityHashCode" "(Ljava/lang/Object;)I";
        static_native NANO_TIME = "nanoTime" "()J";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    runtime = "java/lang/Runtime" {
        native FREE_MEMORY = "freeMemory" "()J";
        native GC = "gc" "()V";
        native MAX_MEMORY = "maxMemory" "()J";
        native TOTAL_MEMORY = "totalMemory" "()J";
        native TRACE_INSTRUCTIONS = "traceInstructions" [8: "(Z)V", 11: GONE];
        native TRACE_METHOD_CALLS = "traceMethodCalls" [8: "(Z)V", 11: GONE];
    }
    shutdown = "java/lang/Shutdown" {
        method SHUTDOWN = "shutdown" "()V";
        static_native BEFORE_HALT = "beforeHalt" "()V";
        static_native HALT = "halt0" "(I)V";
    }
    compiler = [8: "java/lang/Compiler", 21: GONE] {
        static_native COMMAND = "command" [8: "(Ljava/lang/Object;)Ljava/lang/Object;", 11: GONE];
        static_native COMPILE_CLASS = "compileClass" [8: "(Ljava/lang/Class;)Z", 11: GONE];
        static_native COMPILE_CLASSES = "compileClasses" [8: "(Ljava/lang/String;)Z", 11: GONE];
        static_native DISABLE = "disable" [8: "()V", 11: GONE];
        static_native ENABLE = "enable" [8: "()V", 11: GONE];
        static_native INITIALIZE = "initialize" [8: "()V", 11: GONE];
        static_native REGISTER_NATIVES = "registerNatives" [8: "()V", 11: GONE];
    }
    security_manager = "java/lang/SecurityManager" {
        native GET_CLASS_CONTEXT = "getClassContext" [8: "()[Ljava/lang/Class;", 25: GONE];
    }
    cloneable = "java/lang/Cloneable" {}
    serializable = "java/io/Serializable" {}
    enumeration = "java/lang/Enum" {
        field ORDINAL: i32 = "ordinal" "I";
    }
    record = [17: "java/lang/Record"] {}
    number = "java/lang/Number" {}
    boolean = "java/lang/Boolean" {}
    character = "java/lang/Character" {}
    byte = "java/lang/Byte" {}
    short = "java/lang/Short" {}
    integer = "java/lang/Integer" {
        field VALUE: i32 = "value" "I";
        method VALUE_OF = "valueOf" "(I)Ljava/lang/Integer;";
    }
    long = "java/lang/Long" {}
    float = "java/lang/Float" {
        method COMPARE = "compare" "(FF)I";
        static_native FLOAT_TO_RAW_INT_BITS = "floatToRawIntBits" "(F)I";
        static_native INT_BITS_TO_FLOAT = "intBitsToFloat" "(I)F";
    }
    double = "java/lang/Double" {
        method COMPARE = "compare" "(DD)I";
        static_native DOUBLE_TO_RAW_LONG_BITS = "doubleToRawLongBits" "(D)J";
        static_native LONG_BITS_TO_DOUBLE = "longBitsToDouble" "(J)D";
    }
    math = "java/lang/Math" {
        method SQRT = "sqrt" "(D)D";
    }
    strict_math = "java/lang/StrictMath" {
        static_native SQRT = "sqrt" [8: "(D)D", 21: GONE];
    }
    string_latin1 = [11: "java/lang/StringLatin1"] {}
    string_utf16 = [11: "java/lang/StringUTF16"] {
        static_native IS_BIG_ENDIAN = "isBigEndian" [11: "()Z", 25: GONE];
    }
    string_coding = "java/lang/StringCoding" {}
    string_builder = "java/lang/StringBuilder" {
        method WITH_CAPACITY = "<init>" "(I)V";
    }
    abstract_string_builder = "java/lang/AbstractStringBuilder" {}
    string_concat_helper = [11: "java/lang/StringConcatHelper"] {
        method STRING_OF = "stringOf" [17: "(Ljava/lang/Object;)Ljava/lang/String;"];
    }
    assertion_status_directives = "java/lang/AssertionStatusDirectives" {
        field CLASSES: Reference = "classes" "[Ljava/lang/String;";
        field CLASS_ENABLED: Reference = "classEnabled" "[Z";
        field PACKAGES: Reference = "packages" "[Ljava/lang/String;";
        field PACKAGE_ENABLED: Reference = "packageEnabled" "[Z";
        field DEFAULT: bool = "deflt" "Z";
    }
    reference = "java/lang/ref/Reference" {
        field REFERENT: Reference = "referent" "Ljava/lang/Object;";
        field QUEUE: Reference = "queue" "Ljava/lang/ref/ReferenceQueue;";
        field NEXT: Reference = "next" "Ljava/lang/ref/Reference;";
        field DISCOVERED: Reference = "discovered" "Ljava/lang/ref/Reference;";
        static LOCK: Reference = "lock" [8: "Ljava/lang/ref/Reference$Lock;", 11: GONE];
        static PENDING: Reference = "pending" [8: "Ljava/lang/ref/Reference;", 11: GONE];
        native CLEAR = "clear0" [17: "()V"];
        native REFERS_TO = "refersTo0" [17: "(Ljava/lang/Object;)Z"];
        static_native GET_AND_CLEAR_REFERENCE_PENDING_LIST = "getAndClearReferencePendingList" [
            11: "()Ljava/lang/ref/Reference;",
        ];
        static_native HAS_REFERENCE_PENDING_LIST = "hasReferencePendingList" [11: "()Z"];
        static_native WAIT_FOR_REFERENCE_PENDING_LIST = "waitForReferencePendingList" [11: "()V"];
    }
    reference_queue = "java/lang/ref/ReferenceQueue" {
        field LENGTH: i64 = "queueLength" "J";
    }
    soft_reference = "java/lang/ref/SoftReference" {
        field TIMESTAMP: i64 = "timestamp" "J";
        static CLOCK: i64 = "clock" "J";
    }
    weak_reference = "java/lang/ref/WeakReference" {}
    final_reference = "java/lang/ref/FinalReference" {}
    phantom_reference = "java/lang/ref/PhantomReference" {
        native CLEAR = "clear0" [25: "()V"];
        native REFERS_TO = "refersTo0" [17: "(Ljava/lang/Object;)Z"];
    }
    finalizer_thread = "java/lang/ref/Finalizer$FinalizerThread" {}
    finalizer = "java/lang/ref/Finalizer" {
        method REGISTER = "register" "(Ljava/lang/Object;)V";
        static_native IS_FINALIZATION_ENABLED = "isFinalizationEnabled" [21: "()Z"];
        static_native REPORT_COMPLETE = "reportComplete" [21: "(Ljava/lang/Object;)V"];
    }
}
