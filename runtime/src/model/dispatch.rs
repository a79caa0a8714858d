//! A class's cache of answers about interfaces, which both tiers probe without locking.

use super::metaspace;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// A collision doubles a table up to this length, or until it has so many places for each entry.
const USUAL_LENGTH: usize = 512;
const SPARSENESS: usize = 16;
/// As far as the hash reaches. Such a table takes no more entries once it is half full.
const LONGEST: usize = 4096;

/// Maps the id of an interface method to the id of the method selected for it, and the id of an interface to 1 or 0
/// for whether the class implements it.
///
/// The word holds the table's address in its low half and the index mask in its high half. An entry holds the key
/// low and the value high, at `hash(key) & mask`, or in the first free place after that. Compiled code only looks
/// at the first place, so a table mostly doubles when two keys collide.
#[repr(transparent)]
pub struct DispatchCache(AtomicU64);

/// Outgrown tables, which another thread may be reading until the next safepoint.
static OUTGROWN: Mutex<Vec<u64>> = Mutex::new(Vec::new());

fn entries(table: u64) -> &'static [AtomicU64] {
    // SAFETY: tables are freed only at safepoints.
    unsafe { std::slice::from_raw_parts(table as u32 as usize as *const AtomicU64, (table >> 32) as usize + 1) }
}

/// The place that has the key or is free for it, and what it holds.
#[inline(always)]
fn find(table: u64, key: u32) -> (&'static AtomicU64, u64) {
    let entries = entries(table);
    let mut index = DispatchCache::hash(key) as usize;
    loop {
        let place = &entries[index & (entries.len() - 1)];
        let entry = place.load(Ordering::Relaxed);
        if entry as u32 == key || entry == 0 {
            return (place, entry);
        }
        index += 1;
    }
}

fn new_table(length: usize) -> Option<u64> {
    metaspace::allocate(length * 8).map(|address| address as u64 | (length as u64 - 1) << 32)
}

/// The one-entry table that every cache starts with, and that is never written.
fn empty_table() -> u64 {
    static EMPTY: std::sync::OnceLock<u64> = std::sync::OnceLock::new();
    *EMPTY.get_or_init(|| new_table(1).expect("the first block fits"))
}

impl Default for DispatchCache {
    fn default() -> Self {
        DispatchCache(AtomicU64::new(empty_table()))
    }
}

impl DispatchCache {
    #[inline(always)]
    pub fn hash(key: u32) -> u32 {
        key.wrapping_mul(0x9e37_79b1) >> 20
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> Option<u32> {
        let (_, entry) = find(self.0.load(Ordering::Acquire), key);
        (entry != 0).then_some((entry >> 32) as u32)
    }

    pub fn insert(&self, key: u32, value: u32) {
        let mut outgrown = OUTGROWN.lock();
        let used = |table: u64| entries(table).iter().map(|entry| entry.load(Ordering::Relaxed)).filter(|&it| it != 0);
        let mut table = self.0.load(Ordering::Relaxed);
        loop {
            let length = entries(table).len();
            let count = used(table).count();
            let (place, _) = find(table, key);
            let collides = !std::ptr::eq(place, &entries(table)[Self::hash(key) as usize & (length - 1)]);
            let may_grow = length < LONGEST.min(USUAL_LENGTH.max(SPARSENESS * count));
            // A free place always remains, at which every search ends.
            if 2 * (count + 1) <= length && !(collides && may_grow) {
                return place.store(u64::from(key) | u64::from(value) << 32, Ordering::Relaxed);
            }
            let Some(larger) = may_grow.then(|| new_table((length * 2).max(4))).flatten() else { return };
            for entry in used(table) {
                find(larger, entry as u32).0.store(entry, Ordering::Relaxed);
            }
            self.0.store(larger, Ordering::Release);
            if length > 1 {
                outgrown.push(table);
            }
            table = larger;
        }
    }

    /// Forgets everything; the ids of unloaded classes will be used again.
    pub fn clear(&self) {
        let table = self.0.swap(empty_table(), Ordering::Relaxed);
        if table != empty_table() {
            OUTGROWN.lock().push(table);
        }
    }

    /// # Safety
    /// The world is stopped.
    pub unsafe fn free_outgrown() {
        for table in OUTGROWN.lock().drain(..) {
            // SAFETY: no probe spans a safepoint.
            unsafe { metaspace::free(table as u32 as usize, size_of_val(entries(table))) };
        }
    }
}
