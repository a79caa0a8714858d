//! What an agent must ask for before it may use a function or an event.

use crate::library::jdk;
use crate::thread::notices::Topic;

bitflags::bitflags! {
    /// The first half of `jvmtiCapabilities`, whose second is unused. The names lack `can_` and `generate_`.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Can: u64 {
        const TAG_OBJECTS = 1 << 0;
        const FIELD_MODIFICATION_EVENTS = 1 << 1;
        const FIELD_ACCESS_EVENTS = 1 << 2;
        const GET_BYTECODES = 1 << 3;
        const GET_SYNTHETIC_ATTRIBUTE = 1 << 4;
        const GET_OWNED_MONITOR_INFO = 1 << 5;
        const GET_CURRENT_CONTENDED_MONITOR = 1 << 6;
        const GET_MONITOR_INFO = 1 << 7;
        const POP_FRAME = 1 << 8;
        const REDEFINE_CLASSES = 1 << 9;
        const SIGNAL_THREAD = 1 << 10;
        const GET_SOURCE_FILE_NAME = 1 << 11;
        const GET_LINE_NUMBERS = 1 << 12;
        const GET_SOURCE_DEBUG_EXTENSION = 1 << 13;
        const ACCESS_LOCAL_VARIABLES = 1 << 14;
        const MAINTAIN_ORIGINAL_METHOD_ORDER = 1 << 15;
        const SINGLE_STEP_EVENTS = 1 << 16;
        const EXCEPTION_EVENTS = 1 << 17;
        const FRAME_POP_EVENTS = 1 << 18;
        const BREAKPOINT_EVENTS = 1 << 19;
        const SUSPEND = 1 << 20;
        const REDEFINE_ANY_CLASS = 1 << 21;
        const GET_CURRENT_THREAD_CPU_TIME = 1 << 22;
        const GET_THREAD_CPU_TIME = 1 << 23;
        const METHOD_ENTRY_EVENTS = 1 << 24;
        const METHOD_EXIT_EVENTS = 1 << 25;
        const ALL_CLASS_HOOK_EVENTS = 1 << 26;
        const COMPILED_METHOD_LOAD_EVENTS = 1 << 27;
        const MONITOR_EVENTS = 1 << 28;
        const VM_OBJECT_ALLOC_EVENTS = 1 << 29;
        const NATIVE_METHOD_BIND_EVENTS = 1 << 30;
        const GARBAGE_COLLECTION_EVENTS = 1 << 31;
        const OBJECT_FREE_EVENTS = 1 << 32;
        const FORCE_EARLY_RETURN = 1 << 33;
        const GET_OWNED_MONITOR_STACK_DEPTH_INFO = 1 << 34;
        const GET_CONSTANT_POOL = 1 << 35;
        const SET_NATIVE_METHOD_PREFIX = 1 << 36;
        const RETRANSFORM_CLASSES = 1 << 37;
        const RETRANSFORM_ANY_CLASS = 1 << 38;
        const RESOURCE_EXHAUSTION_HEAP_EVENTS = 1 << 39;
        const RESOURCE_EXHAUSTION_THREADS_EVENTS = 1 << 40;
        const EARLY_VMSTART = 1 << 41;
        const EARLY_CLASS_HOOK_EVENTS = 1 << 42;
        const SAMPLED_OBJECT_ALLOC_EVENTS = 1 << 43;
        const SUPPORT_VIRTUAL_THREADS = 1 << 44;
    }
}

impl Can {
    pub const NOTHING: Can = Can::empty();

    /// Those that need debuggable code, which an agent can only ask for while it is loaded at the start.
    pub const DEBUG: Can = Can::FIELD_MODIFICATION_EVENTS
        .union(Can::FIELD_ACCESS_EVENTS)
        .union(Can::POP_FRAME)
        .union(Can::SIGNAL_THREAD)
        .union(Can::ACCESS_LOCAL_VARIABLES)
        .union(Can::SINGLE_STEP_EVENTS)
        .union(Can::EXCEPTION_EVENTS)
        .union(Can::FRAME_POP_EVENTS)
        .union(Can::BREAKPOINT_EVENTS)
        .union(Can::METHOD_ENTRY_EVENTS)
        .union(Can::METHOD_EXIT_EVENTS)
        .union(Can::FORCE_EARLY_RETURN);

    /// Those that the JDK's header names, and that this VM has.
    pub fn supported() -> Can {
        let named = Can::from_bits_retain((1 << jdk().jvmti_capabilities) - 1);
        named - Can::COMPILED_METHOD_LOAD_EVENTS - Can::VM_OBJECT_ALLOC_EVENTS
    }
}

/// Which threads an event can be enabled for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    EachThread,
    OnlyAll,
}

/// Each event, with the capability that it needs.
pub const EVENTS: &[(Topic, Can, Reach)] = {
    use {Reach::*, Topic::*};
    &[
        (VmInit, Can::NOTHING, OnlyAll),
        (VmDeath, Can::NOTHING, OnlyAll),
        (ThreadStart, Can::NOTHING, OnlyAll),
        (ThreadEnd, Can::NOTHING, EachThread),
        (ClassFileLoadHook, Can::NOTHING, EachThread),
        (ClassLoad, Can::NOTHING, EachThread),
        (ClassPrepare, Can::NOTHING, EachThread),
        (VmStart, Can::NOTHING, OnlyAll),
        (Exception, Can::EXCEPTION_EVENTS, EachThread),
        (ExceptionCatch, Can::EXCEPTION_EVENTS, EachThread),
        (SingleStep, Can::SINGLE_STEP_EVENTS, EachThread),
        (FramePop, Can::FRAME_POP_EVENTS, EachThread),
        (Breakpoint, Can::BREAKPOINT_EVENTS, EachThread),
        (FieldAccess, Can::FIELD_ACCESS_EVENTS, EachThread),
        (FieldModification, Can::FIELD_MODIFICATION_EVENTS, EachThread),
        (MethodEntry, Can::METHOD_ENTRY_EVENTS, EachThread),
        (MethodExit, Can::METHOD_EXIT_EVENTS, EachThread),
        (NativeMethodBind, Can::NATIVE_METHOD_BIND_EVENTS, EachThread),
        (CompiledMethodLoad, Can::COMPILED_METHOD_LOAD_EVENTS, OnlyAll),
        (CompiledMethodUnload, Can::COMPILED_METHOD_LOAD_EVENTS, OnlyAll),
        (DynamicCodeGenerated, Can::NOTHING, OnlyAll),
        (DataDumpRequest, Can::NOTHING, OnlyAll),
        (MonitorWait, Can::MONITOR_EVENTS, EachThread),
        (MonitorWaited, Can::MONITOR_EVENTS, EachThread),
        (MonitorContendedEnter, Can::MONITOR_EVENTS, EachThread),
        (MonitorContendedEntered, Can::MONITOR_EVENTS, EachThread),
        (ResourceExhausted, Can::NOTHING, EachThread),
        (GarbageCollectionStart, Can::GARBAGE_COLLECTION_EVENTS, EachThread),
        (GarbageCollectionFinish, Can::GARBAGE_COLLECTION_EVENTS, EachThread),
        (ObjectFree, Can::OBJECT_FREE_EVENTS, EachThread),
        (VmObjectAlloc, Can::VM_OBJECT_ALLOC_EVENTS, EachThread),
        (SampledObjectAlloc, Can::SAMPLED_OBJECT_ALLOC_EVENTS, EachThread),
        (VirtualThreadStart, Can::SUPPORT_VIRTUAL_THREADS, OnlyAll),
        (VirtualThreadEnd, Can::SUPPORT_VIRTUAL_THREADS, EachThread),
    ]
};
