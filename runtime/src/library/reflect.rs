//! Reflection.

use super::known::classes;

classes! {
    field = "java/lang/reflect/Field" {
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field SLOT: i32 = "slot" "I";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field TYPE: Reference = "type" "Ljava/lang/Class;";
        field MODIFIERS: i32 = "modifiers" "I";
        field TRUSTED_FINAL: bool = "trustedFinal" [17: "Z"];
        field SIGNATURE: Reference = "signature" "Ljava/lang/String;";
        field ANNOTATIONS: Reference = "annotations" "[B";
    }
    executable = "java/lang/reflect/Executable" {}
    method = "java/lang/reflect/Method" {
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field SLOT: i32 = "slot" "I";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field RETURN_TYPE: Reference = "returnType" "Ljava/lang/Class;";
        field PARAMETER_TYPES: Reference = "parameterTypes" "[Ljava/lang/Class;";
        field EXCEPTION_TYPES: Reference = "exceptionTypes" "[Ljava/lang/Class;";
        field MODIFIERS: i32 = "modifiers" "I";
        field SIGNATURE: Reference = "signature" "Ljava/lang/String;";
        field ANNOTATIONS: Reference = "annotations" "[B";
        field PARAMETER_ANNOTATIONS: Reference = "parameterAnnotations" "[B";
        field ANNOTATION_DEFAULT: Reference = "annotationDefault" "[B";
        field METHOD_ACCESSOR: Reference = "methodAccessor" [
            8: "Lsun/reflect/MethodAccessor;",
            11: "Ljdk/internal/reflect/MethodAccessor;",
        ];
        method INVOKE = "invoke" "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
    }
    constructor = "java/lang/reflect/Constructor" {
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field SLOT: i32 = "slot" "I";
        field PARAMETER_TYPES: Reference = "parameterTypes" "[Ljava/lang/Class;";
        field EXCEPTION_TYPES: Reference = "exceptionTypes" "[Ljava/lang/Class;";
        field MODIFIERS: i32 = "modifiers" "I";
        field SIGNATURE: Reference = "signature" "Ljava/lang/String;";
        field ANNOTATIONS: Reference = "annotations" "[B";
        field PARAMETER_ANNOTATIONS: Reference = "parameterAnnotations" "[B";
        field CONSTRUCTOR_ACCESSOR: Reference = "constructorAccessor" [
            8: "Lsun/reflect/ConstructorAccessor;",
            11: "Ljdk/internal/reflect/ConstructorAccessor;",
        ];
    }
    parameter = "java/lang/reflect/Parameter" {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V";
    }
    record_component = [17: "java/lang/reflect/RecordComponent"] {
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field TYPE: Reference = "type" "Ljava/lang/Class;";
        field ACCESSOR: Reference = "accessor" "Ljava/lang/reflect/Method;";
        field SIGNATURE: Reference = "signature" "Ljava/lang/String;";
        field ANNOTATIONS: Reference = "annotations" "[B";
        field TYPE_ANNOTATIONS: Reference = "typeAnnotations" "[B";
    }
    array = "java/lang/reflect/Array" {}
    proxy = "java/lang/reflect/Proxy" {}
    reflection = [8: "sun/reflect/Reflection", 11: "jdk/internal/reflect/Reflection"] {}
    constant_pool = [8: "sun/reflect/ConstantPool", 11: "jdk/internal/reflect/ConstantPool"] {
        field HOLDER: Reference = "constantPoolOop" "Ljava/lang/Object;";
    }
    magic_accessor = [8: "sun/reflect/MagicAccessorImpl", 11: "jdk/internal/reflect/MagicAccessorImpl", 25: GONE] {}
    method_accessor = [8: "sun/reflect/MethodAccessorImpl", 11: "jdk/internal/reflect/MethodAccessorImpl"] {}
    native_method_accessor = [
        8: "sun/reflect/NativeMethodAccessorImpl",
        11: "jdk/internal/reflect/NativeMethodAccessorImpl",
        25: GONE,
    ] {}
    native_constructor_accessor = [
        8: "sun/reflect/NativeConstructorAccessorImpl",
        11: "jdk/internal/reflect/NativeConstructorAccessorImpl",
        25: GONE,
    ] {}
    direct_method_accessor = [21: "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor"] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/reflect/Method;)V";
    }
    direct_constructor_accessor = [21: "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor"] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/reflect/Constructor;)V";
    }
    delegating_class_loader = [
        8: "sun/reflect/DelegatingClassLoader",
        11: "jdk/internal/reflect/DelegatingClassLoader",
        25: GONE,
    ] {}
}

/// How the names start of the classes whose methods only the library's own set-up calls through reflection.
pub const PLUMBING: [&[u8]; 3] = [b"sun/util/", b"sun/text/", b"sun/nio/"];
/// As `PLUMBING`, for constructors.
pub const PROVIDERS: [&[u8]; 5] = [b"sun/", b"com/sun/", b"jdk/internal/", b"java/nio/Direct", b"java/util/logging/"];
