//! Method handles, call sites and foreign functions.

use super::known::classes;

classes! {
    method_handle = "java/lang/invoke/MethodHandle" {
        field TYPE: Reference = "type" "Ljava/lang/invoke/MethodType;";
        field FORM: Reference = "form" "Ljava/lang/invoke/LambdaForm;";
    }
    var_handle = [11: "java/lang/invoke/VarHandle"] {}
    method_type = "java/lang/invoke/MethodType" {
        field RESULT: Reference = "rtype" "Ljava/lang/Class;";
        field PARAMETERS: Reference = "ptypes" "[Ljava/lang/Class;";
    }
    member_name = "java/lang/invoke/MemberName" {
        injected VM_INDEX: u32 = "vmindex" "I";
        injected VM_TARGET: Trusted<u32> = "vmtarget" "I";
        field HOLDER: Reference = "clazz" "Ljava/lang/Class;";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field TYPE: Reference = "type" "Ljava/lang/Object;";
        field FLAGS: i32 = "flags" "I";
    }
    resolved_method_name = [11: "java/lang/invoke/ResolvedMethodName"] {
        injected VM_TARGET: Trusted<u32> = "vmtarget" "I";
        injected VM_HOLDER: Reference = "vmholder" "Ljava/lang/Object;";
    }
    lambda_form = "java/lang/invoke/LambdaForm" {
        field VM_ENTRY: Reference = "vmentry" "Ljava/lang/invoke/MemberName;";
    }
    call_site = "java/lang/invoke/CallSite" {
        field TARGET: Reference = "target" "Ljava/lang/invoke/MethodHandle;";
    }
    method_handle_natives = "java/lang/invoke/MethodHandleNatives" {
        method FIND_METHOD_HANDLE_TYPE = "findMethodHandleType"
            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
        method LINK_METHOD_HANDLE_CONSTANT = "linkMethodHandleConstant"
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
        method LINK_METHOD = "linkMethod"
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;";
        method LINK_CALL_SITE = "linkCallSite" [
            8: "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
            11: "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
            21: "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
        ];
        method LINK_DYNAMIC_CONSTANT = "linkDynamicConstant" [
            11: "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
            21: "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        ];
        static_native CLEAR_CALL_SITE_CONTEXT = "clearCallSiteContext" [
            11: "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V",
            21: GONE,
        ];
        static_native COPY_OUT_BOOTSTRAP_ARGUMENTS = "copyOutBootstrapArguments" [
            11: "(Ljava/lang/Class;[III[Ljava/lang/Object;IZLjava/lang/Object;)V",
        ];
        static_native EXPAND = "expand" "(Ljava/lang/invoke/MemberName;)V";
        static_native GET_CONSTANT = "getConstant" [8: "(I)I", 11: GONE];
        static_native GET_MEMBERS = "getMembers" [
            8: "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;ILjava/lang/Class;I[Ljava/lang/invoke/MemberName;)I",
            21: GONE,
        ];
        static_native GET_MEMBER_VM_INFO = "getMemberVMInfo" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;";
        static_native GET_NAMED_CON = "getNamedCon" "(I[Ljava/lang/Object;)I";
        static_native INIT = "init" "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V";
        static_native OBJECT_FIELD_OFFSET = "objectFieldOffset" "(Ljava/lang/invoke/MemberName;)J";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
        static_native RESOLVE = "resolve" [
            17: "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;",
        ];
        static_native RESOLVE_OR_THROW = "resolve" [
            8: "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;)Ljava/lang/invoke/MemberName;",
            11: GONE,
        ];
        static_native RESOLVE_WITHOUT_MODES = "resolve" [
            11: "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;Z)Ljava/lang/invoke/MemberName;",
            17: GONE,
        ];
        static_native SET_CALL_SITE_TARGET_NORMAL = "setCallSiteTargetNormal"
            "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V";
        static_native SET_CALL_SITE_TARGET_VOLATILE = "setCallSiteTargetVolatile"
            "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V";
        static_native STATIC_FIELD_BASE = "staticFieldBase" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;";
        static_native STATIC_FIELD_OFFSET = "staticFieldOffset" "(Ljava/lang/invoke/MemberName;)J";
    }
    method_handle_statics = "java/lang/invoke/MethodHandleStatics" {}
    invoker_bytecode_generator = "java/lang/invoke/InvokerBytecodeGenerator" {
        method GENERATE_CUSTOMIZED_CODE = "generateCustomizedCode"
            "(Ljava/lang/invoke/LambdaForm;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MemberName;";
        method RESOLVE_INVOKER_MEMBER = "resolveInvokerMember"
            "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MemberName;";
    }
    species_factory = [11: "java/lang/invoke/ClassSpecializer$Factory"] {
        method GENERATE_CONCRETE_SPECIES_CODE_FILE = "generateConcreteSpeciesCodeFile"
            "(Ljava/lang/String;Ljava/lang/invoke/ClassSpecializer$SpeciesData;)[B";
    }
    lambda_metafactory = "java/lang/invoke/LambdaMetafactory" {
        method METAFACTORY = "metafactory"
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";
    }
    inner_class_lambda_metafactory = "java/lang/invoke/InnerClassLambdaMetafactory" {}
    string_concat_factory = [11: "java/lang/invoke/StringConcatFactory"] {
        method MAKE_CONCAT_WITH_CONSTANTS = "makeConcatWithConstants"
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
    }
    object_methods = [17: "java/lang/runtime/ObjectMethods"] {
        method BOOTSTRAP = "bootstrap"
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";
    }
    vm_storage = [21: "jdk/internal/foreign/abi/VMStorage"] {
        field TYPE: u8 = "type" "B";
        field INDEX_OR_OFFSET: i32 = "indexOrOffset" "I";
    }
    native_entry_point = [21: "jdk/internal/foreign/abi/NativeEntryPoint"] {
        field DOWNCALL_STUB_ADDRESS: Trusted<u64> = "downcallStubAddress" "J";
        static_native FREE_DOWNCALL_STUB = "freeDowncallStub0" "(J)Z";
        static_native MAKE_DOWNCALL_STUB = "makeDowncallStub"
            "(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;[Ljdk/internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    upcall_linker = [21: "jdk/internal/foreign/abi/UpcallLinker"] {
        static_native MAKE_UPCALL_STUB = "makeUpcallStub"
            "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    upcall_stubs = [17: "jdk/internal/foreign/abi/UpcallStubs"] {
        static_native FREE_UPCALL_STUB = "freeUpcallStub0" "(J)Z";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
    }
    call_registers = [21: "jdk/internal/foreign/abi/UpcallLinker$CallRegs"] {
        field ARGUMENTS: Reference = "argRegs" "[Ljdk/internal/foreign/abi/VMStorage;";
        field RESULTS: Reference = "retRegs" "[Ljdk/internal/foreign/abi/VMStorage;";
    }
    foreign_linker_support = [21: "jdk/internal/vm/ForeignLinkerSupport"] {
        static_native IS_SUPPORTED = "isSupported0" "()Z";
    }
}

/// The fields that the generator of lambda forms reads, for each class of `java.lang.invoke` that has any.
/// A JDK may lack some. Of any other object the generator sees only its class, and hands it to the code as class data.
pub const READ_BY_FORM_GENERATOR: [(&str, &[&str]); 7] = [
    ("LambdaForm", &["arity", "result", "forceInline", "customized", "kind", "names"]),
    ("LambdaForm$Name", &["index", "type", "function", "arguments"]),
    ("LambdaForm$NamedFunction", &["member", "resolvedHandle", "type"]),
    ("MemberName", &["clazz", "name", "type", "flags"]),
    ("MethodType", &["rtype", "ptypes"]),
    ("MethodHandle", &["type"]),
    ("MethodHandleImpl$IntrinsicMethodHandle", &["intrinsicName", "intrinsicData"]),
];
