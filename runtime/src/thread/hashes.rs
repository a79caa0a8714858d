//! Identity hashes. Each Java thread draws from a sequence of its own, which neither the compiler nor the cache
//! advances, so a `HashMap` of plain objects keeps its order from run to run.

use super::ThreadState;
use crate::model::Obj;
use crate::model::layout::HASH_SHIFT;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn spread(number: u32) -> u32 {
    number.wrapping_mul(0x9e37_79b9)
}

#[inline]
fn hash_or(object: Obj, mut draw: impl FnMut() -> u32) -> u32 {
    let mut header = object.header().load(Relaxed);
    while header >> HASH_SHIFT == 0 {
        let hashed = header | draw() << HASH_SHIFT;
        header = object.header().compare_exchange(header, hashed, Relaxed, Relaxed).map_or_else(|now| now, |_| hashed);
    }
    header >> HASH_SHIFT
}

impl ThreadState {
    pub(super) fn start_hashes(&self) {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        self.seed_hashes(THREADS.fetch_add(1, Relaxed));
    }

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
}

impl Obj<'_> {
    /// The identity hash, for the VM's own tables and messages.
    pub fn hash_for_vm(self) -> u32 {
        static DRAWN: AtomicU32 = AtomicU32::new(1);
        hash_or(self, || spread(DRAWN.fetch_add(1, Relaxed)))
    }
}
