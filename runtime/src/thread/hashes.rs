//! Identity hashes. Each Java thread draws from a sequence of its own, and the VM from another,
//! so a `HashMap` of plain objects seldom changes its order with the compiler's timing or the cache's contents.

use super::state::{Thread, ThreadState};
use crate::model::Obj;
use crate::model::layout::HASH_SHIFT;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use xxhash_rust::xxh3::xxh3_64;

fn spread(number: u32) -> u32 {
    number.wrapping_mul(0x9e37_79b9)
}

/// Who first hashes one of the library's classes depends on what the cache has spared it.
fn by_name(object: Obj) -> Option<u32> {
    let class = object.as_mirror()?;
    (class.loader.is_bootstrap() && !class.flags.hidden).then(|| xxh3_64(&class.name) as u32 | 1)
}

#[inline]
fn hash_or(object: Obj, mut draw: impl FnMut() -> u32) -> u32 {
    let mut header = object.header().load(Relaxed);
    while header >> HASH_SHIFT == 0 {
        let hashed = header | by_name(object).unwrap_or_else(&mut draw) << HASH_SHIFT;
        header = object.header().compare_exchange(header, hashed, Relaxed, Relaxed).map_or_else(|now| now, |_| hashed);
    }
    header >> HASH_SHIFT
}

impl ThreadState {
    pub(super) fn start_hashes(&self) {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        self.hash_seed.set(spread(THREADS.fetch_add(1, Relaxed)) | 1);
    }
}

impl<'s> Thread<'s> {
    /// Restarts the sequence.
    pub fn seed_hashes(&self, seed: u32) {
        self.hash_seed.set(spread(seed) | 1);
    }

    /// `Object.hashCode`.
    #[inline]
    pub fn identity_hash(&self, object: Obj) -> u32 {
        hash_or(object, || {
            let mut seed = self.hash_seed.get();
            seed ^= seed << 13;
            seed ^= seed >> 17;
            seed ^= seed << 5;
            self.hash_seed.set(seed);
            seed
        })
    }

    /// Runs work that a later run may skip, and leaves the sequence where it was.
    pub fn with_other_hashes<T>(&mut self, work: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let seed = self.hash_seed.get();
        self.seed_hashes(seed);
        let result = work(self);
        self.hash_seed.set(seed);
        result
    }
}

impl Obj<'_> {
    /// The identity hash, for the VM's own tables and messages.
    pub fn hash_for_vm(self) -> u32 {
        static DRAWN: AtomicU32 = AtomicU32::new(1);
        hash_or(self, || spread(DRAWN.fetch_add(1, Relaxed)))
    }
}
