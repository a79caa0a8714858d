//! Named values that other processes read from a shared file, `/tmp/hsperfdata_USER/PID`. By it `jps` and `jcmd` list
//! the VMs that run, and `jstat` watches one.
//!
//! Counters are only ever added, and keep their addresses, so a number can be updated in place.

mod folder;
mod format;
mod readings;
mod table;

pub use folder::{open_of_process, remove_stale};
pub use format::{Counter, Units, Variability};
pub use readings::{Readings, TICKS_PER_SECOND};
pub use table::{Counters, Sharing};
