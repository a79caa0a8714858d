//! `java.lang` and `java.lang.ref`, apart from threads and stacks.

use super::known::classes;

classes! {
    object = "java/lang/Object" {
        method CONSTRUCTOR = "<init>" "()V";
    }
    string = "java/lang/String" {
        field VALUE: Reference = "value" [8: "[C", 11: "[B"];
        field CODER: u8 = "coder" [11: "B"];
        method FROM_BUILDER = "<init>" "(Ljava/lang/StringBuilder;)V";
        method VALUE_OF = "valueOf" "(Ljava/lang/Object;)Ljava/lang/String;";
    }
    // The first three are the words of a mirror that `model::layout` names.
    class = "java/lang/Class" {
        injected VM_CLASS: u32 = "vmclass" "I";
        injected VM_SIZE: u32 = "vmsize" "I";
        injected VM_STATICS: u32 = "vmstatics" "I";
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
    }
    class_loader = "java/lang/ClassLoader" {
        injected VM_LOADER: u64 = "vmloader" "J";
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
    }
    module = [11: "java/lang/Module"] {
        injected VM_MODULE: u64 = "vmmodule" "J";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field LOADER: Reference = "loader" "Ljava/lang/ClassLoader;";
    }
    package = "java/lang/Package" {}
    system = "java/lang/System" {
        static IN: Reference = "in" "Ljava/io/InputStream;";
        static OUT: Reference = "out" "Ljava/io/PrintStream;";
        static ERR: Reference = "err" "Ljava/io/PrintStream;";
        static BOOT_LAYER: Reference = "bootLayer" [11: "Ljava/lang/ModuleLayer;"];
        method INITIALIZE_SYSTEM_CLASS = "initializeSystemClass" [8: "()V", 11: GONE];
        method INIT_PHASE_1 = "initPhase1" [11: "()V"];
        method INIT_PHASE_2 = "initPhase2" [11: "(ZZ)I"];
        method INIT_PHASE_3 = "initPhase3" [11: "()V"];
    }
    runtime = "java/lang/Runtime" {}
    shutdown = "java/lang/Shutdown" {
        method SHUTDOWN = "shutdown" "()V";
    }
    compiler = [8: "java/lang/Compiler", 21: GONE] {}
    security_manager = "java/lang/SecurityManager" {}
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
    }
    double = "java/lang/Double" {
        method COMPARE = "compare" "(DD)I";
    }
    math = "java/lang/Math" {
        method SQRT = "sqrt" "(D)D";
    }
    strict_math = "java/lang/StrictMath" {}
    string_latin1 = [11: "java/lang/StringLatin1"] {}
    string_utf16 = [11: "java/lang/StringUTF16"] {}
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
        field NEXT: Reference = "next" "Ljava/lang/ref/Reference;";
        field DISCOVERED: Reference = "discovered" "Ljava/lang/ref/Reference;";
        static LOCK: Reference = "lock" [8: "Ljava/lang/ref/Reference$Lock;", 11: GONE];
        static PENDING: Reference = "pending" [8: "Ljava/lang/ref/Reference;", 11: GONE];
    }
    soft_reference = "java/lang/ref/SoftReference" {
        field TIMESTAMP: i64 = "timestamp" "J";
        static CLOCK: i64 = "clock" "J";
    }
    weak_reference = "java/lang/ref/WeakReference" {}
    final_reference = "java/lang/ref/FinalReference" {}
    phantom_reference = "java/lang/ref/PhantomReference" {}
    finalizer = "java/lang/ref/Finalizer" {
        method REGISTER = "register" "(Ljava/lang/Object;)V";
    }
}
