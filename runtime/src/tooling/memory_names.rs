//! What monitors call the pools and the kinds of pause.
//!
//! Tools know only the names of HotSpot's collectors, and some refuse to run without one. G1's fit best: it too has a
//! copying nursery, a marking that ends in a pause, and a full collection as its last resort.

use crate::heap::Pool;
use crate::library::jdk;
use crate::model::event::Collection;

/// In the order in which `jstat` numbers them.
pub const COLLECTORS: [Collection; 3] = [Collection::Nursery, Collection::Full, Collection::Remark];

pub fn pool(pool: Pool) -> &'static str {
    match pool {
        Pool::Code => jdk().code_pool,
        Pool::Metaspace => "Metaspace",
        Pool::Classes => "Compressed Class Space",
        Pool::Eden => "G1 Eden Space",
        Pool::Survivors => "G1 Survivor Space",
        Pool::Old => "G1 Old Gen",
    }
}

pub fn collector(kind: Collection) -> &'static str {
    match kind {
        Collection::Nursery => "G1 Young Generation",
        Collection::Full => "G1 Old Generation",
        Collection::Remark => "G1 Concurrent GC",
    }
}

/// What a notification says has happened.
pub fn action(kind: Collection) -> &'static str {
    match kind {
        Collection::Nursery => "end of minor GC",
        Collection::Full => "end of major GC",
        Collection::Remark => "end of concurrent GC pause",
    }
}
