//! The natives that have nothing to do in this VM. Their result is zero, false or null.

use super::binding::{Native, native};

pub static NATIVES: &[Native] = &[
    // These would register the natives that the VM binds itself.
    native!(
        class::REGISTER_NATIVES
            | class_loader::REGISTER_NATIVES
            | compiler::REGISTER_NATIVES
            | continuation::REGISTER_NATIVES
            | method_handle_natives::REGISTER_NATIVES
            | native_entry_point::REGISTER_NATIVES
            | object::REGISTER_NATIVES
            | perf::REGISTER_NATIVES
            | scoped_memory_access::REGISTER_NATIVES
            | system::REGISTER_NATIVES
            | thread::REGISTER_NATIVES
            | unsafe_access::REGISTER_NATIVES
            | upcall_linker::REGISTER_NATIVES
            | upcall_stubs::REGISTER_NATIVES
            | vector_support::REGISTER_NATIVES
            | virtual_thread::REGISTER_NATIVES,
        |_| ()
    ),
    // Priorities stay in Java, only Windows has an event for interrupts, and no stack is searched for scoped values.
    native!(thread::SET_PRIORITY | thread::CLEAR_INTERRUPT_EVENT | thread::ENSURE_MATERIALIZED_FOR_STACK_WALK, |_| ()),
    // A class archive, whose fields `snapshot` fills unasked.
    native!(
        class_data_sharing::IS_DUMPING_CLASS_LIST
            | class_data_sharing::IS_DUMPING_ARCHIVE
            | class_data_sharing::IS_SHARING_ENABLED
            | class_data_sharing::LOG_LAMBDA_FORM_INVOKER
            | class_data_sharing::INITIALIZE_FROM_ARCHIVE
            | class_data_sharing::DEFINE_ARCHIVED_MODULES
            | class_data_sharing::GET_RANDOM_SEED_FOR_DUMPING
            | class_data_sharing::DUMP_CLASS_LIST
            | class_data_sharing::DUMP_DYNAMIC_ARCHIVE
            | class_data_sharing::GET_CDS_CONFIG_STATUS
            | class_data_sharing::NEEDS_CLASS_INIT_BARRIER
            | vm::INITIALIZE_FROM_ARCHIVE
            | url_class_path::GET_LOOKUP_CACHE_URLS,
        |_| ()
    ),
    // Notices for event recorders.
    native!(
        virtual_thread::POST_PINNED_EVENT
            | shutdown::BEFORE_HALT
            | finalizer::REPORT_COMPLETE
            | runtime::TRACE_INSTRUCTIONS
            | runtime::TRACE_METHOD_CALLS,
        |_| ()
    ),
    // JDK 8's hints to a JIT, which every VM ignores.
    native!(
        compiler::INITIALIZE
            | compiler::COMPILE_CLASS
            | compiler::COMPILE_CLASSES
            | compiler::COMMAND
            | compiler::ENABLE
            | compiler::DISABLE,
        |_| ()
    ),
    native!(vm::INITIALIZE, |_| ()),
];
