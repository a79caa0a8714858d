//! What running code asks of the VM beside classes: exceptions, reflection, threads, foreign calls and the end.

pub mod backtrace;
pub mod exit;
pub mod foreign;
pub mod java_threads;
pub mod reflection;
pub mod throws;
