//! The heap: a copying nursery and a compacting old space, both precise.
//!
//! Threads bump-allocate in zeroed buffers from the eden. A nursery collection copies survivors once, then promotes
//! them. A full collection empties the nursery, marks the old space and slides it down. Both stop the world and run
//! on the thread that asked.

mod allocate;
mod characters;
mod full;
mod interned;
mod nursery;
pub mod paths;
pub mod pinning;
mod policy;
pub mod references;
mod scan;
mod shortage;
mod spaces;
pub mod strings;
mod verify;

pub use allocate::*;
pub use characters::Characters;
pub use policy::{
    AFTER_FULL_COLLECTION, Statistics, UNLOAD, check_metaspace, collect, ensure_roots, note_metadata, old_instances,
    reset_peak, statistics,
};
pub use scan::for_each_slot;
pub use shortage::*;
pub use spaces::{map_ahead, max_size, reserve};
