//! The table of interned strings. It keeps none alive.
//!
//! It is in shards, so that growing or sweeping one takes little time, and no pause does either.

use super::characters::Characters;
use crate::model::{Global, Obj, Strength};
use crate::thread::Thread;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::Hasher;

/// Weak references by a hash of the characters.
type Shard = FxHashMap<u32, SmallVec<[Global; 2]>>;

pub(super) const SHARDS: usize = 128;

static INTERNED: [Mutex<Shard>; SHARDS] = [const { Mutex::new(Shard::with_hasher(FxBuildHasher)) }; SHARDS];

fn hash(characters: Characters) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(characters.bytes());
    hasher.finish() as u32
}

fn shard_of(hash: u32) -> &'static Mutex<Shard> {
    &INTERNED[(hash >> (u32::BITS - SHARDS.ilog2())) as usize]
}

fn search<'t>(t: &'t Thread, shard: &Shard, hash: u32, characters: Characters) -> Option<Obj<'t>> {
    shard.get(&hash)?.iter().filter_map(|&global| t.global(global)).find(|&string| Characters::of(string) == characters)
}

pub(super) fn find<'t>(t: &'t Thread, characters: Characters) -> Option<Obj<'t>> {
    let hash = hash(characters);
    search(t, &shard_of(hash).lock(), hash, characters)
}

/// The interned string with these characters, which is this one if there was none.
pub(super) fn find_or_add<'t>(t: &'t Thread, string: Obj<'t>) -> Obj<'t> {
    let characters = Characters::of(string);
    let hash = hash(characters);
    let mut shard = shard_of(hash).lock();
    if let Some(interned) = search(t, &shard, hash, characters) {
        return interned;
    }
    if shard.len() == shard.capacity() {
        drop_cleared(&mut shard);
        // The next sweep is then as far away as this one was long.
        let living = shard.len();
        shard.reserve(living / 2);
    }
    let globals = shard.entry(hash).or_default();
    // Otherwise a text that is interned again after each collection would lengthen its list without filling the shard.
    free_cleared(globals);
    globals.push(Global::new(Strength::Weak, string));
    string
}

/// Gives back the memory of one shard's dead entries.
pub(super) fn sweep(_: &Thread, shard: usize) {
    let mut shard = INTERNED[shard].lock();
    drop_cleared(&mut shard);
    let living = shard.len();
    shard.shrink_to(2 * living);
}

fn drop_cleared(shard: &mut Shard) {
    shard.retain(|_, globals| {
        free_cleared(globals);
        !globals.is_empty()
    });
}

fn free_cleared(globals: &mut SmallVec<[Global; 2]>) {
    globals.retain(|global| {
        let is_cleared = global.is_cleared();
        if is_cleared {
            global.free();
        }
        !is_cleared
    });
}
