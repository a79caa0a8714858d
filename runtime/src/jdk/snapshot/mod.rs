//! The booted module graph, saved once for each JDK and handed back through the library's own archive hooks.
//!
//! The library keeps its boot layer and its three loaders in static fields that a VM may fill before their classes are
//! initialised, and then skips building them. The snapshot is taken before any of the program is loaded, and only in a
//! run without module options. `initPhase1` runs in every process, so properties, streams and seeds are never saved.

mod graph;
mod hooks;
mod modules;

pub use hooks::{entry, restore, save};
