//! What watches a running VM.

pub mod counters;
pub mod flags;
pub mod histogram;
pub mod jvmti;
pub mod snapshots;
pub mod stack_traces;
pub mod thread_dump;
