//! The heap: a copying nursery, and an old space that is marked and swept while the program runs.
//!
//! Threads bump-allocate in zeroed buffers from the eden. A `nursery` collection copies survivors once, then promotes them
//! into the holes of the `old_space`. The concurrent `cycle` finds those holes, and a `full` collection compacts the space as
//! the last resort. A `pause` runs on the thread that asked for it. `docs/collector.md` has the design.

mod allocate;
mod background;
mod backlog;
mod bitmap;
mod cards;
mod census;
mod characters;
mod copier;
mod copies;
mod cycle;
mod evacuation;
mod full;
mod gang;
mod interned;
pub mod journal;
mod marker;
mod mutators;
mod nursery;
mod object_set;
mod old_space;
mod pacing;
mod pause;
mod policy;
mod pools;
mod promotion;
#[cfg(test)]
mod properties;
pub mod references;
mod sampling;
mod scan;
mod shortage;
mod sieve;
mod sizing;
mod spaces;
mod statistics;
mod stores;
pub mod strings;
mod sync;
mod tables;
mod verify;
mod work;

pub use allocate::*;
pub use census::{Garbage, all_objects};
pub use characters::Characters;
pub use copies::{try_array_of, try_clone};
pub use object_set::{ObjectSet, Packed};
pub use pause::{AFTER_MARKING, UNLOAD};
pub use policy::{check_metaspace, collect_fully, collect_on_request, ensure_roots, for_each_survivor, note_metadata};
pub use pools::{Pool, Usage, Usages};
pub use sampling::{SAMPLING_INTERVAL, sample_for_tools, weight_of_sample};
pub use scan::for_each_slot;
pub use shortage::*;
pub use spaces::{Settings, map_ahead, max_size, reserve};
pub use statistics::{Statistics, Tally, statistics, usages};
