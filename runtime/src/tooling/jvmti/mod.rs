//! The JVM Tool Interface, on which the JDK's `libjdwp` and `libinstrument` run, and native agents.
//!
//! An agent calls the `functions` through its `environment`. The rest of the VM posts `Notice`s, which the `observer` turns into
//! events. [The architecture](../../../../docs/architecture.md#debugging) says how a debugger sees compiled code.

mod abi;
mod callbacks;
mod capabilities;
mod class_files;
mod collections;
mod environment;
mod function;
mod functions;
mod host;
mod ids;
mod life;
mod locks;
mod observer;
mod opening;
mod portrait;
mod records;
mod references;
mod tag_table;
mod targets;
pub mod virtual_threads;
mod watches;

pub use host::{Host, changed_properties};
pub use life::{
    announce_early_start, announce_init, announce_start, begin_loading, end_loading, expect_agent, install,
};
pub use portrait::Portrait;
