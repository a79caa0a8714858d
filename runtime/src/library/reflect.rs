//! Reflection.

use super::known::classes;

classes! {
    inaccessible_object_exception = [11: "java/lang/reflect/InaccessibleObjectException"] {}
    field = "java/lang/reflect/Field" {
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field SLOT: i32 = "slot" "I";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field TYPE: Reference = "type" "Ljava/lang/Class;";
        field MODIFIERS: i32 = "modifiers" "I";
        field TRUSTED_FINAL: bool = "trustedFinal" [17: "Z"];
        field SIGNATURE: Reference = "signature" "Ljava/lang/String;";
        field ANNOTATIONS: Reference = "annotations" "[B";
        native GET_TYPE_ANNOTATION_BYTES = "getTypeAnnotationBytes0" "()[B";
    }
    executable = "java/lang/reflect/Executable" {
        native GET_PARAMETERS = "getParameters0" "()[Ljava/lang/reflect/Parameter;";
        native GET_TYPE_ANNOTATION_BYTES = "getTypeAnnotationBytes0" "()[B";
    }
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
    array = "java/lang/reflect/Array" {
        static_native GET = "get" "(Ljava/lang/Object;I)Ljava/lang/Object;";
        static_native GET_BOOLEAN = "getBoolean" "(Ljava/lang/Object;I)Z";
        static_native GET_BYTE = "getByte" "(Ljava/lang/Object;I)B";
        static_native GET_CHAR = "getChar" "(Ljava/lang/Object;I)C";
        static_native GET_DOUBLE = "getDouble" "(Ljava/lang/Object;I)D";
        static_native GET_FLOAT = "getFloat" "(Ljava/lang/Object;I)F";
        static_native GET_INT = "getInt" "(Ljava/lang/Object;I)I";
        static_native GET_LENGTH = "getLength" "(Ljava/lang/Object;)I";
        static_native GET_LONG = "getLong" "(Ljava/lang/Object;I)J";
        static_native GET_SHORT = "getShort" "(Ljava/lang/Object;I)S";
        static_native MULTI_NEW_ARRAY = "multiNewArray" "(Ljava/lang/Class;[I)Ljava/lang/Object;";
        static_native NEW_ARRAY = "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;";
        static_native SET = "set" "(Ljava/lang/Object;ILjava/lang/Object;)V";
        static_native SET_BOOLEAN = "setBoolean" "(Ljava/lang/Object;IZ)V";
        static_native SET_BYTE = "setByte" "(Ljava/lang/Object;IB)V";
        static_native SET_CHAR = "setChar" "(Ljava/lang/Object;IC)V";
        static_native SET_DOUBLE = "setDouble" "(Ljava/lang/Object;ID)V";
        static_native SET_FLOAT = "setFloat" "(Ljava/lang/Object;IF)V";
        static_native SET_INT = "setInt" "(Ljava/lang/Object;II)V";
        static_native SET_LONG = "setLong" "(Ljava/lang/Object;IJ)V";
        static_native SET_SHORT = "setShort" "(Ljava/lang/Object;IS)V";
    }
    proxy = "java/lang/reflect/Proxy" {
        static_native DEFINE_CLASS = "defineClass0" [
            8: "(Ljava/lang/ClassLoader;Ljava/lang/String;[BII)Ljava/lang/Class;",
            11: GONE,
        ];
    }
    reflection = [8: "sun/reflect/Reflection", 11: "jdk/internal/reflect/Reflection"] {
        static_native ARE_NEST_MATES = "areNestMates" [11: "(Ljava/lang/Class;Ljava/lang/Class;)Z"];
        static_native GET_CALLER_CLASS = "getCallerClass" "()Ljava/lang/Class;";
        static_native GET_CALLER_CLASS_AT = "getCallerClass" [8: "(I)Ljava/lang/Class;", 11: GONE];
        static_native GET_CLASS_ACCESS_FLAGS = "getClassAccessFlags" "(Ljava/lang/Class;)I";
    }
    constant_pool = [8: "sun/reflect/ConstantPool", 11: "jdk/internal/reflect/ConstantPool"] {
        field HOLDER: Reference = "constantPoolOop" "Ljava/lang/Object;";
        native GET_CLASS_AT = "getClassAt0" "(Ljava/lang/Object;I)Ljava/lang/Class;";
        native GET_CLASS_AT_IF_LOADED = "getClassAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/Class;";
        native GET_CLASS_REF_INDEX_AT = "getClassRefIndexAt0" [11: "(Ljava/lang/Object;I)I"];
        native GET_DOUBLE_AT = "getDoubleAt0" "(Ljava/lang/Object;I)D";
        native GET_FIELD_AT = "getFieldAt0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;";
        native GET_FIELD_AT_IF_LOADED = "getFieldAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;";
        native GET_FLOAT_AT = "getFloatAt0" "(Ljava/lang/Object;I)F";
        native GET_INT_AT = "getIntAt0" "(Ljava/lang/Object;I)I";
        native GET_LONG_AT = "getLongAt0" "(Ljava/lang/Object;I)J";
        native GET_MEMBER_REF_INFO_AT = "getMemberRefInfoAt0" "(Ljava/lang/Object;I)[Ljava/lang/String;";
        native GET_METHOD_AT = "getMethodAt0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;";
        native GET_METHOD_AT_IF_LOADED = "getMethodAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;";
        native GET_NAME_AND_TYPE_REF_INDEX_AT = "getNameAndTypeRefIndexAt0" [11: "(Ljava/lang/Object;I)I"];
        native GET_NAME_AND_TYPE_REF_INFO_AT = "getNameAndTypeRefInfoAt0" [
            11: "(Ljava/lang/Object;I)[Ljava/lang/String;",
        ];
        native GET_SIZE = "getSize0" "(Ljava/lang/Object;)I";
        native GET_STRING_AT = "getStringAt0" "(Ljava/lang/Object;I)Ljava/lang/String;";
        native GET_TAG_AT = "getTagAt0" [11: "(Ljava/lang/Object;I)B"];
        native GET_UTF8_AT = "getUTF8At0" "(Ljava/lang/Object;I)Ljava/lang/String;";
    }
    magic_accessor = [8: "sun/reflect/MagicAccessorImpl", 11: "jdk/internal/reflect/MagicAccessorImpl", 25: GONE] {}
    method_accessor = [8: "sun/reflect/MethodAccessorImpl", 11: "jdk/internal/reflect/MethodAccessorImpl"] {}
    native_method_accessor = [
        8: "sun/reflect/NativeMethodAccessorImpl",
        11: "jdk/internal/reflect/NativeMethodAccessorImpl",
        25: GONE,
    ] {
        static_native INVOKE = "invoke0"
            "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
    }
    native_constructor_accessor = [
        8: "sun/reflect/NativeConstructorAccessorImpl",
        11: "jdk/internal/reflect/NativeConstructorAccessorImpl",
        25: GONE,
    ] {
        static_native NEW_INSTANCE = "newInstance0"
            "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;";
    }
    direct_method_accessor = [21: "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor"] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/reflect/Method;)V";
        static_native INVOKE = "invoke0"
            "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
    }
    direct_constructor_accessor = [21: "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor"] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/reflect/Constructor;)V";
        static_native NEW_INSTANCE = "newInstance0"
            "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;";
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
