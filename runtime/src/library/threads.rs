//! Threads, continuations and locks.

use super::known::classes;

classes! {
    thread = "java/lang/Thread" {
        injected INTERRUPTED: bool = "interrupted" "Z";
        field NAME: Reference = "name" "Ljava/lang/String;";
        field EETOP: u64 = "eetop" "J";
        field TID: i64 = "tid" "J";
        field PARK_BLOCKER: Reference = "parkBlocker" "Ljava/lang/Object;";
        field INHERITED_ACCESS_CONTROL_CONTEXT: Reference = "inheritedAccessControlContext" [
            8: "Ljava/security/AccessControlContext;",
            25: GONE,
        ];
        field HOLDER: Reference = "holder" [21: "Ljava/lang/Thread$FieldHolder;"];
        field THREAD_STATUS: i32 = "threadStatus" [8: "I", 21: GONE];
        field PRIORITY: i32 = "priority" [8: "I", 21: GONE];
        field DAEMON: bool = "daemon" [8: "Z", 21: GONE];
        field STACK_SIZE: i64 = "stackSize" [8: "J", 21: GONE];
        method NAMED = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        method UNNAMED = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
        method RUN = "run" "()V";
        method EXIT = "exit" "()V";
        method DISPATCH_UNCAUGHT_EXCEPTION = "dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
    }
    thread_field_holder = [21: "java/lang/Thread$FieldHolder"] {
        field THREAD_STATUS: i32 = "threadStatus" "I";
        field PRIORITY: i32 = "priority" "I";
        field DAEMON: bool = "daemon" "Z";
        field STACK_SIZE: i64 = "stackSize" "J";
    }
    thread_group = "java/lang/ThreadGroup" {
        field PARENT: Reference = "parent" "Ljava/lang/ThreadGroup;";
        method SYSTEM = "<init>" "()V";
        method CHILD = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        method ADD = "add" [8: "(Ljava/lang/Thread;)V", 21: GONE];
    }
    base_virtual_thread = [21: "java/lang/BaseVirtualThread"] {}
    virtual_thread = [21: "java/lang/VirtualThread"] {
        injected QUEUED: bool = "queued" "Z";
        field STATE: i32 = "state" "I";
        field NOTIFIED: bool = "notified" [25: "Z"];
        field TIMEOUT: i64 = "timeout" [25: "J"];
        field ON_WAITING_LIST: bool = "onWaitingList" [25: "Z"];
        field NEXT: Reference = "next" [25: "Ljava/lang/VirtualThread;"];
    }
    continuation = [21: "jdk/internal/vm/Continuation"] {
        field TAIL: Reference = "tail" "Ljdk/internal/vm/StackChunk;";
        method ENTER = "enter" "(Ljdk/internal/vm/Continuation;Z)V";
    }
    continuation_support = [21: "jdk/internal/vm/ContinuationSupport"] {}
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
    atomic_long = "java/util/concurrent/atomic/AtomicLong" {}
}
