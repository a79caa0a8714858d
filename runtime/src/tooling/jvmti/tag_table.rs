//! The tags that one agent has given to objects. They are found by identity hash, so the collector knows nothing of them.

use crate::model::layout::HASH_SHIFT;
use crate::model::{Global, Obj, Strength};
use crate::thread::Thread;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::Relaxed;

/// Only running threads use it.
#[derive(Default)]
pub struct TagTable {
    by_hash: FxHashMap<u32, SmallVec<[(Global, i64); 1]>>,
}

fn holds(global: Global, object: Obj) -> bool {
    global.word().load(Relaxed) == object.address()
}

impl TagTable {
    /// 0 for none.
    pub fn get(&self, object: Obj) -> i64 {
        let entries = self.by_hash.get(&(object.header().load(Relaxed) >> HASH_SHIFT));
        entries.into_iter().flatten().find(|&&(global, _)| holds(global, object)).map_or(0, |&(_, tag)| tag)
    }

    /// 0 takes its tag away.
    pub fn set(&mut self, object: Obj, tag: i64) {
        if tag == self.get(object) {
            return;
        }
        let entries = self.by_hash.entry(object.hash_for_vm()).or_default();
        match entries.iter().position(|&(global, _)| holds(global, object)) {
            Some(index) if tag == 0 => entries.swap_remove(index).0.free(),
            Some(index) => entries[index].1 = tag,
            None => entries.push((Global::new(Strength::Weak, object), tag)),
        }
    }

    pub fn all<'t>(&self, t: &'t Thread) -> impl Iterator<Item = (Obj<'t>, i64)> {
        self.by_hash.values().flatten().filter_map(|&(global, tag)| Some((t.global(global)?, tag)))
    }

    /// Forgets the objects that have died, and gives their tags.
    pub fn sweep(&mut self) -> Vec<i64> {
        let mut dead = Vec::new();
        self.by_hash.retain(|_, entries| {
            dead.extend(entries.iter().copied().filter(|(global, _)| global.is_cleared()));
            entries.retain(|(global, _)| !global.is_cleared());
            !entries.is_empty()
        });
        dead.iter().for_each(|(global, _)| global.free());
        dead.into_iter().map(|(_, tag)| tag).collect()
    }

    pub fn clear(&mut self) {
        self.by_hash.drain().flat_map(|(_, entries)| entries).for_each(|(global, _)| global.free());
    }
}
