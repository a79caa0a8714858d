//! The table of interned strings. It keeps none alive.

use super::characters::Characters;
use crate::model::{Global, Obj, Strength};
use crate::thread::Thread;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::Hasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Weak references by a hash of the characters.
type Table = FxHashMap<u32, SmallVec<[Global; 2]>>;

static INTERNED: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);
/// No more of its entries than this have been cleared.
static CLEARED: AtomicUsize = AtomicUsize::new(0);

fn hash(characters: Characters) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(characters.bytes());
    hasher.finish() as u32
}

fn search<'t>(t: &'t Thread, table: &Table, hash: u32, characters: Characters) -> Option<Obj<'t>> {
    table.get(&hash)?.iter().filter_map(|&global| t.global(global)).find(|&string| Characters::of(string) == characters)
}

pub(super) fn find<'t>(t: &'t Thread, characters: Characters) -> Option<Obj<'t>> {
    search(t, &INTERNED.lock(), hash(characters), characters)
}

/// The interned string with these characters, which is this one if there was none.
pub(super) fn find_or_add<'t>(t: &'t Thread, string: Obj<'t>) -> Obj<'t> {
    let characters = Characters::of(string);
    let hash = hash(characters);
    let mut table = INTERNED.lock();
    search(t, &table, hash, characters).unwrap_or_else(|| {
        table.entry(hash).or_default().push(Global::new(Strength::Weak, string));
        string
    })
}

/// A nursery collection has cleared this many weak references. Sweeping waits until it may halve the table.
pub(super) fn note_cleared(count: usize) {
    let cleared = CLEARED.fetch_add(count, Relaxed) + count;
    if cleared > INTERNED.lock().capacity() / 2 {
        sweep();
    }
}

/// Drops the entries that collections have cleared.
pub(super) fn sweep() {
    CLEARED.store(0, Relaxed);
    INTERNED.lock().retain(|_, globals| {
        globals.retain(|global| {
            let is_cleared = global.is_cleared();
            if is_cleared {
                global.free();
            }
            !is_cleared
        });
        !globals.is_empty()
    });
}
