//! What watches a running VM.

pub mod counters;
pub mod flags;
pub mod heap_dump;
pub mod histogram;
pub mod jvmti;
pub mod manageable;
pub mod memory_names;
pub mod native_memory;
pub mod paths;
pub mod retention;
pub mod roots;
pub mod snapshots;
pub mod stack_traces;
pub mod thread_dump;
pub mod verbose;
