//! What the class library expects of its VM: the boot sequence, the VM's own native methods, and the `JVM_*` exports.

mod agents;
mod attach;
mod boot;
mod crash;
mod diagnostics;
mod exports;
mod faults;
mod home;
mod hosted;
mod launch;
pub mod natives;
mod posix;
mod properties;
mod signals;
mod snapshot;
mod start;
mod upkeep;

pub use crash::is_crashing;
pub use hosted::create;
pub use properties::all as initial_properties;
pub use start::{run, run_tool};
