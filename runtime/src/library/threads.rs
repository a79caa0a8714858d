//! Threads, continuations and locks.

use super::known::classes;

classes! {
    thread = "java/lang/Thread" {
        injected INTERRUPTED: bool = "interrupted" "Z";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field EETOP: Trusted<u64> = "eetop" "J";
        field TID: i64 = "tid" "J";
        field PARK_BLOCKER: Reference = "parkBlocker" "Ljava/lang/Object;";
        field INHERITED_ACCESS_CONTROL_CONTEXT: Reference = "inheritedAccessControlContext" [
            8: "Ljava/security/AccessControlContext;",
            25: GONE,
        ];
        field CONTEXT_CLASS_LOADER: Reference = "contextClassLoader" "Ljava/lang/ClassLoader;";
        field GROUP: Reference = "group" [8: "Ljava/lang/ThreadGroup;", 21: GONE];
        field HOLDER: Reference = "holder" [21: "Ljava/lang/Thread$FieldHolder;"];
        field THREAD_STATUS: i32 = "threadStatus" [8: "I", 21: GONE];
        field PRIORITY: i32 = "priority" [8: "I", 21: GONE];
        field DAEMON: bool = "daemon" [8: "Z", 21: GONE];
        field STACK_SIZE: i64 = "stackSize" [8: "J", 21: GONE];
        method NAMED = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        method UNNAMED = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
        method RUN = "run" "()V";
        method PUBLIC_INTERRUPT = "interrupt" "()V";
        method EXIT = "exit" "()V";
        method DISPATCH_UNCAUGHT_EXCEPTION = "dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
        native COUNT_STACK_FRAMES = "countStackFrames" [8: "()I", 17: GONE];
        native GET_STACK_TRACE = "getStackTrace0" [21: "()Ljava/lang/Object;"];
        native INTERRUPT = "interrupt0" "()V";
        native IS_ALIVE = "isAlive" [8: "()Z", 17: GONE];
        native IS_INTERRUPTED = "isInterrupted" [8: "(Z)Z", 17: GONE];
        native RESUME = "resume0" [8: "()V", 21: GONE];
        native SET_CURRENT_THREAD = "setCurrentThread" [21: "(Ljava/lang/Thread;)V"];
        native SET_NATIVE_NAME = "setNativeName" "(Ljava/lang/String;)V";
        native SET_PRIORITY = "setPriority0" "(I)V";
        native START = "start0" "()V";
        native STOP = "stop0" [8: "(Ljava/lang/Object;)V", 21: GONE];
        native SUSPEND = "suspend0" [8: "()V", 21: GONE];
        static_native CLEAR_INTERRUPT_EVENT = "clearInterruptEvent" [17: "()V"];
        static_native CURRENT_CARRIER_THREAD = "currentCarrierThread" [21: "()Ljava/lang/Thread;"];
        static_native CURRENT_THREAD = "currentThread" "()Ljava/lang/Thread;";
        static_native DUMP_THREADS = "dumpThreads" "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;";
        static_native ENSURE_MATERIALIZED_FOR_STACK_WALK = "ensureMaterializedForStackWalk" [
            21: "(Ljava/lang/Object;)V",
        ];
        static_native FIND_SCOPED_VALUE_BINDINGS = "findScopedValueBindings" [21: "()Ljava/lang/Object;"];
        static_native GET_NEXT_THREAD_ID_OFFSET = "getNextThreadIdOffset" [21: "()J"];
        static_native GET_THREADS = "getThreads" "()[Ljava/lang/Thread;";
        static_native HOLDS_LOCK = "holdsLock" "(Ljava/lang/Object;)Z";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
        static_native SCOPED_VALUE_CACHE = "scopedValueCache" [21: "()[Ljava/lang/Object;"];
        static_native SET_SCOPED_VALUE_CACHE = "setScopedValueCache" [21: "([Ljava/lang/Object;)V"];
        static_native SLEEP_MILLIS = "sleep" [8: "(J)V", 21: GONE];
        static_native SLEEP_NANOS = [21: "sleep0", 25: "sleepNanos0"] [21: "(J)V"];
        static_native YIELD = [8: "yield", 21: "yield0"] "()V";
    }
    thread_field_holder = [21: "java/lang/Thread$FieldHolder"] {
        field GROUP: Reference = "group" "Ljava/lang/ThreadGroup;";
        field THREAD_STATUS: i32 = "threadStatus" "I";
        field PRIORITY: i32 = "priority" "I";
        field DAEMON: bool = "daemon" "Z";
        field STACK_SIZE: i64 = "stackSize" "J";
    }
    thread_constants = [21: "java/lang/Thread$Constants"] {
        static VIRTUAL_THREAD_GROUP: Reference = "VTHREAD_GROUP" "Ljava/lang/ThreadGroup;";
    }
    thread_group = "java/lang/ThreadGroup" {
        field NAME: Reference = "name" "Ljava/lang/String;";
        field MAX_PRIORITY: i32 = "maxPriority" "I";
        field DAEMON: bool = "daemon" "Z";
        field GROUPS: Reference = "groups" "[Ljava/lang/ThreadGroup;";
        field WEAK_GROUPS: Reference = "weaks" [21: "[Ljava/lang/ref/WeakReference;"];
        field PARENT: Reference = "parent" "Ljava/lang/ThreadGroup;";
        method SYSTEM = "<init>" "()V";
        method CHILD = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        method ADD = "add" [8: "(Ljava/lang/Thread;)V", 21: GONE];
    }
    base_virtual_thread = [21: "java/lang/BaseVirtualThread"] {}
    virtual_thread = [21: "java/lang/VirtualThread"] {
        injected QUEUED: bool = "queued" "Z";
        field STATE: i32 = "state" "I";
        field CONTINUATION: Reference = "cont" "Ljdk/internal/vm/Continuation;";
        field CARRIER_THREAD: Reference = "carrierThread" "Ljava/lang/Thread;";
        field NOTIFIED: bool = "notified" [25: "Z"];
        field TIMEOUT: i64 = "timeout" [25: "J"];
        field ON_WAITING_LIST: bool = "onWaitingList" [25: "Z"];
        field NEXT: Reference = "next" [25: "Ljava/lang/VirtualThread;"];
        native NOTIFY_JVMTI_END = "notifyJvmtiEnd" "()V";
        native NOTIFY_JVMTI_HIDE_FRAMES = "notifyJvmtiHideFrames" [21: "(Z)V", 25: GONE];
        native NOTIFY_JVMTI_MOUNT = "notifyJvmtiMount" "(Z)V";
        native NOTIFY_JVMTI_START = "notifyJvmtiStart" "()V";
        native NOTIFY_JVMTI_UNMOUNT = "notifyJvmtiUnmount" "(Z)V";
        static_native NOTIFY_JVMTI_DISABLE_SUSPEND = "notifyJvmtiDisableSuspend" [25: "(Z)V"];
        static_native POST_PINNED_EVENT = "postPinnedEvent" [25: "(Ljava/lang/String;)V"];
        static_native REGISTER_NATIVES = "registerNatives" "()V";
        static_native TAKE_VIRTUAL_THREAD_LIST_TO_UNBLOCK = "takeVirtualThreadListToUnblock" [
            25: "()Ljava/lang/VirtualThread;",
        ];
    }
    continuation = [21: "jdk/internal/vm/Continuation"] {
        field TAIL: Reference = "tail" "Ljdk/internal/vm/StackChunk;";
        method ENTER = "enter" "(Ljdk/internal/vm/Continuation;Z)V";
        static_native DO_YIELD = "doYield" "()I";
        static_native ENTER_SPECIAL = "enterSpecial" "(Ljdk/internal/vm/Continuation;ZZ)V";
        static_native IS_PINNED = "isPinned0" "(Ljdk/internal/vm/ContinuationScope;)I";
        static_native PIN = "pin" "()V";
        static_native REGISTER_NATIVES = "registerNatives" "()V";
        static_native UNPIN = "unpin" "()V";
    }
    continuation_support = [21: "jdk/internal/vm/ContinuationSupport"] {
        static_native IS_SUPPORTED = "isSupported0" "()Z";
    }
    stack_chunk = [21: "jdk/internal/vm/StackChunk"] {
        injected WORDS: Reference = "words" "Ljava/lang/Object;";
        injected REFERENCES: Reference = "references" "Ljava/lang/Object;";
        field SP: i32 = "sp" "I";
    }
    scoped_value_carrier = [21: "java/lang/ScopedValue$Carrier"] {
        method RUN_WITH = "runWith" "(Ljava/lang/ScopedValue$Snapshot;Ljava/lang/Runnable;)V";
    }
    scoped_value_container = [21: "jdk/internal/vm/ScopedValueContainer"] {}
    ownable_synchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer" {
        field EXCLUSIVE_OWNER_THREAD: Reference = "exclusiveOwnerThread" "Ljava/lang/Thread;";
    }
    atomic_long = "java/util/concurrent/atomic/AtomicLong" {
        static_native VM_SUPPORTS_CS8 = "VMSupportsCS8" [8: "()Z", 25: GONE];
    }
}
