//! What watches a running VM.

pub mod jvmti;
pub mod snapshots;
pub mod stack_traces;
pub mod thread_dump;
