//! Listing the heap's objects for a tool, without a collection.

use super::object_set::{ObjectSet, Packed};
use super::scan;
use super::spaces::spaces;
use crate::model::Obj;
use crate::thread::{RootVisitor, World};
use std::sync::atomic::Ordering::Relaxed;

/// What becomes of the objects that have died since the last collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Garbage {
    LeftOut,
    /// Those of the old space, and what they refer to. Nothing tells where a dead one starts in the nursery.
    Listed,
}

#[derive(Default)]
struct Census<'w> {
    found: ObjectSet<'w>,
    pending: Vec<Packed<'w>>,
}

impl<'w> Census<'w> {
    fn add(&mut self, object: Option<Obj<'w>>) {
        self.pending.extend(object.filter(|&object| self.found.insert(object)).map(Packed::from));
    }

    fn add_closure(&mut self, object: Option<Obj<'w>>) {
        self.add(object);
        while let Some(object) = self.pending.pop().map(Packed::get) {
            scan::for_each_slot(object, |slot| self.add(slot.load()));
            self.add(scan::referent(object).and_then(|slot| slot.load()));
        }
    }
}

impl RootVisitor for Census<'_> {
    fn reference(&mut self, word: &mut usize) {
        // SAFETY: it is what a root holds, and a census is only taken while the world is stopped.
        self.add_closure(unsafe { Obj::from_address(*word) });
    }
}

/// Every object that any root leads to, however weakly. No member refers to an object outside the set.
pub fn all_objects<'w>(world: &World<'w, '_>, garbage: Garbage) -> ObjectSet<'w> {
    let mut census = Census::default();
    world.stacks.iter().for_each(|stack| stack.visit_roots(&mut census));
    scan::for_each_word(|word, _| census.reference(&mut word.load(Relaxed)));
    if garbage == Garbage::Listed {
        let old = &spaces().old;
        // SAFETY: the world is stopped, and no collection runs. Whatever a kept object refers to has been kept too.
        unsafe { old.tables.for_each_object(old.extent(), |object| census.add_closure(Some(object))) };
    }
    census.found
}
