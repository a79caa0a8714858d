//! What `work` synchronises with. Its model check puts loom's types in their place.

pub use std::hint::spin_loop;
pub use std::sync::atomic::{AtomicUsize, Ordering};
pub use std::sync::{Condvar, Mutex, MutexGuard};

/// About 50 microseconds.
pub const SPINS: usize = 2000;
