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
    }
    stack_frame_info = [11: "java/lang/StackFrameInfo"] {
        injected VERSION: u32 = "version" "I";
        field BCI: i32 = "bci" "I";
        field NAME: Reference = "name" [25: "Ljava/lang/String;"];
        field TYPE: Reference = "type" [25: "Ljava/lang/Object;"];
        field MEMBER_NAME: Reference = "memberName" [11: "Ljava/lang/Object;", 25: GONE];
    }
    class_frame_info = [25: "java/lang/ClassFrameInfo"] {
        field CLASS_OR_MEMBER_NAME: Reference = "classOrMemberName" "Ljava/lang/Object;";
        field FLAGS: i32 = "flags" "I";
    }
    live_stack_frame_info = [11: "java/lang/LiveStackFrameInfo"] {
        field MONITORS: Reference = "monitors" "[Ljava/lang/Object;";
    }
    stack_walker = [11: "java/lang/StackWalker"] {}
    stack_stream_factory = [11: "java/lang/StackStreamFactory"] {}
    abstract_stack_walker = [11: "java/lang/StackStreamFactory$AbstractStackWalker"] {
        method DO_STACK_WALK = "doStackWalk" "(JIIII)Ljava/lang/Object;";
    }
    access_controller = "java/security/AccessController" {
        method EXECUTE_PRIVILEGED = "executePrivileged" [
            17: "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;",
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
