//! Stack traces, stack walks and the security manager's contexts.

use super::known::classes;

classes! {
    throwable = "java/lang/Throwable" {
        field DETAIL_MESSAGE: Reference = "detailMessage" "Ljava/lang/String;";
        field CAUSE: Reference = "cause" "Ljava/lang/Throwable;";
        field BACKTRACE: Reference = "backtrace" "Ljava/lang/Object;";
        field DEPTH: i32 = "depth" [11: "I"];
        field STACK_TRACE: Reference = "stackTrace" "[Ljava/lang/StackTraceElement;";
        method BARE = "<init>" "()V";
        method WITH_MESSAGE = "<init>" "(Ljava/lang/String;)V";
        method WRAPPING = "<init>" "(Ljava/lang/Throwable;)V";
        method GET_STACK_TRACE = "getStackTrace" "()[Ljava/lang/StackTraceElement;";
        method PRINT_STACK_TRACE = "printStackTrace" "()V";
        native FILL_IN_STACK_TRACE = "fillInStackTrace" "(I)Ljava/lang/Throwable;";
        native GET_STACK_TRACE_DEPTH = "getStackTraceDepth" [8: "()I", 11: GONE];
        native GET_STACK_TRACE_ELEMENT = "getStackTraceElement" [8: "(I)Ljava/lang/StackTraceElement;", 11: GONE];
    }
    null_pointer_exception = "java/lang/NullPointerException" {
        native GET_EXTENDED_NPE_MESSAGE = "getExtendedNPEMessage" [17: "()Ljava/lang/String;"];
    }
    stack_trace_element = "java/lang/StackTraceElement" {
        field DECLARING_CLASS: Reference = "declaringClass" "Ljava/lang/String;";
        field METHOD_NAME: Reference = "methodName" "Ljava/lang/String;";
        field FILE_NAME: Reference = "fileName" "Ljava/lang/String;";
        field LINE_NUMBER: i32 = "lineNumber" "I";
        field DECLARING_CLASS_OBJECT: Reference = "declaringClassObject" [11: "Ljava/lang/Class;"];
        field CLASS_LOADER_NAME: Reference = "classLoaderName" [11: "Ljava/lang/String;"];
        field MODULE_NAME: Reference = "moduleName" [11: "Ljava/lang/String;"];
        field MODULE_VERSION: Reference = "moduleVersion" [11: "Ljava/lang/String;"];
        method CHOOSE_FORMATS = "of" [25: "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;"];
        static_native INIT_FROM_BACKTRACE = "initStackTraceElements" [
            21: "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V",
        ];
        static_native INIT_FROM_FRAME_INFO = "initStackTraceElement" [
            11: "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V",
        ];
        static_native INIT_FROM_THROWABLE = "initStackTraceElements" [
            11: "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V",
            21: GONE,
        ];
    }
    stack_frame_info = [11: "java/lang/StackFrameInfo"] {
        injected VERSION: u32 = "version" "I";
        field BCI: i32 = "bci" "I";
        field NAME: Reference = "name" [25: "Ljava/lang/String;"];
        field TYPE: Reference = "type" [25: "Ljava/lang/Object;"];
        field MEMBER_NAME: Reference = "memberName" [11: "Ljava/lang/Object;", 25: GONE];
        native EXPAND_STACK_FRAME_INFO = "expandStackFrameInfo" [25: "()V"];
    }
    class_frame_info = [25: "java/lang/ClassFrameInfo"] {
        field CLASS_OR_MEMBER_NAME: Reference = "classOrMemberName" "Ljava/lang/Object;";
        field FLAGS: i32 = "flags" "I";
    }
    live_stack_frame_info = [11: "java/lang/LiveStackFrameInfo"] {
        field MONITORS: Reference = "monitors" "[Ljava/lang/Object;";
    }
    stack_walker = [11: "java/lang/StackWalker"] {}
    stack_stream_factory = [11: "java/lang/StackStreamFactory"] {
        static_native CHECK_STACK_WALK_MODES = "checkStackWalkModes" "()Z";
    }
    abstract_stack_walker = [11: "java/lang/StackStreamFactory$AbstractStackWalker"] {
        method DO_STACK_WALK = "doStackWalk" "(JIIII)Ljava/lang/Object;";
        native CALL_STACK_WALK = "callStackWalk" [
            21: "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;",
            25: GONE,
        ];
        native CALL_STACK_WALK_BY_COUNT = "callStackWalk" [
            25: "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;",
        ];
        native CALL_STACK_WALK_WITHOUT_CONTINUATION = "callStackWalk" [
            11: "(JIII[Ljava/lang/Object;)Ljava/lang/Object;",
            21: GONE,
        ];
        native FETCH_STACK_FRAMES = "fetchStackFrames" [11: "(JJII[Ljava/lang/Object;)I", 25: GONE];
        native FETCH_STACK_FRAMES_BY_COUNT = "fetchStackFrames" [25: "(IJIII[Ljava/lang/Object;)I"];
        native SET_CONTINUATION = "setContinuation" [21: "(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V"];
    }
    access_controller = "java/security/AccessController" {
        method EXECUTE_PRIVILEGED = "executePrivileged" [
            17: "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;",
            25: GONE,
        ];
        static_native DO_PRIVILEGED = "doPrivileged" [
            8: "(Ljava/security/PrivilegedAction;)Ljava/lang/Object;",
            17: GONE,
        ];
        static_native DO_PRIVILEGED_CHECKED = "doPrivileged" [
            8: "(Ljava/security/PrivilegedExceptionAction;)Ljava/lang/Object;",
            17: GONE,
        ];
        static_native DO_PRIVILEGED_CHECKED_IN_CONTEXT = "doPrivileged" [
            8: "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;)Ljava/lang/Object;",
            17: GONE,
        ];
        static_native DO_PRIVILEGED_IN_CONTEXT = "doPrivileged" [
            8: "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;)Ljava/lang/Object;",
            17: GONE,
        ];
        static_native ENSURE_MATERIALIZED_FOR_STACK_WALK = "ensureMaterializedForStackWalk" [
            17: "(Ljava/lang/Object;)V",
            25: GONE,
        ];
        static_native GET_INHERITED_ACCESS_CONTROL_CONTEXT = "getInheritedAccessControlContext" [
            8: "()Ljava/security/AccessControlContext;",
            25: GONE,
        ];
        static_native GET_PROTECTION_DOMAIN = "getProtectionDomain" [
            17: "(Ljava/lang/Class;)Ljava/security/ProtectionDomain;",
            25: GONE,
        ];
        static_native GET_STACK_ACCESS_CONTROL_CONTEXT = "getStackAccessControlContext" [
            8: "()Ljava/security/AccessControlContext;",
            25: GONE,
        ];
    }
    access_control_context = "java/security/AccessControlContext" {
        field CONTEXT: Reference = "context" "[Ljava/security/ProtectionDomain;";
        field PRIVILEGED_CONTEXT: Reference = "privilegedContext" [8: "Ljava/security/AccessControlContext;", 25: GONE];
        field IS_PRIVILEGED: bool = "isPrivileged" [8: "Z", 25: GONE];
        field IS_AUTHORIZED: bool = "isAuthorized" [8: "Z", 25: GONE];
    }
    protection_domain = "java/security/ProtectionDomain" {}
    privileged_action = "java/security/PrivilegedAction" {
        method RUN = "run" "()Ljava/lang/Object;";
    }
    privileged_exception_action = "java/security/PrivilegedExceptionAction" {
        method RUN = "run" "()Ljava/lang/Object;";
    }
    privileged_action_exception = "java/security/PrivilegedActionException" {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/Exception;)V";
    }
}

/// A part of the name of each package that implements reflection.
pub const REFLECTION_PACKAGE: &[u8] = b"/reflect/";
