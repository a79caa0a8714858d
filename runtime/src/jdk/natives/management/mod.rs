//! `java.lang.management`, and its extensions in `com.sun.management`.

mod beans;
pub mod commands;
pub mod flags;
mod gc_info;
pub mod memory;
mod notifier;
pub mod thread_snapshot;
pub mod threads;
mod thresholds;
pub mod vm;
