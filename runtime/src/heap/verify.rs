//! Checks of the heap in stress mode. They share nothing with the collectors but the way to an object's slots.

use super::cards;
use super::mutators::Mutators;
use super::scan::{self, object_at};
use super::spaces::Spaces;
use super::tables::{BlockKind, block_of};
use crate::model::layout::{CLASS_OFFSET, METASPACE, OLD_SPACE, reference_shift};
use crate::model::{Obj, Slot};
use crate::thread::RootVisitor;
use rustc_hash::FxHashSet;
use std::sync::atomic::Ordering::Relaxed;

struct Checker<'a> {
    spaces: &'a Spaces,
    /// The young objects that have been met, and those of them whose slots have not been.
    young: FxHashSet<usize>,
    pending: Vec<usize>,
}

impl Checker<'_> {
    fn check(&mut self, address: usize) {
        if address == 0 {
            return;
        }
        let spaces = self.spaces;
        let is_kept = if address < OLD_SPACE {
            spaces.survivors.contains(&address) || spaces.obstacles.iter().any(|array| array.start == address)
        } else {
            spaces.old.extent().contains(&address) && spaces.old.tables.live.is_set(address)
        };
        assert!(
            is_kept && address.is_multiple_of(1 << reference_shift()),
            "{address:#x} is reachable, but was not kept"
        );
        // SAFETY: the address is in use.
        let class = unsafe { object_at(address).read::<u32>(CLASS_OFFSET) } as usize;
        assert!(METASPACE.contains(&class), "there is no object at {address:#x}");
        if address < OLD_SPACE && self.young.insert(address) {
            self.pending.push(address);
        }
    }

    fn is_young(&self, address: usize) -> bool {
        let is_young_array = || self.spaces.old.tables.kind(address) == BlockKind::YoungArray;
        address != 0 && (address < OLD_SPACE || is_young_array() && address == block_of(address).start)
    }

    fn check_object(&mut self, object: Obj) {
        let mut check = |slot: Slot| {
            let target = slot.peek().address();
            self.check(target);
            // SAFETY: the slot lies in the old space by then.
            let is_found =
                object.address() < OLD_SPACE || !self.is_young(target) || unsafe { cards::is_marked(slot.address()) };
            assert!(is_found, "a store into a {} missed its card", object.class());
        };
        scan::for_each_slot(object, &mut check);
        if let Some(referent) = scan::referent(object) {
            check(referent);
        }
        // While a marking is in progress, an owner may not have been reached yet.
        if self.spaces.old.born_marked.is_none() {
            scan::for_each_owner(object, |owner| assert!(owner.is_alive(), "a {} has lost a class", object.class()));
        }
    }
}

impl RootVisitor for Checker<'_> {
    fn reference(&mut self, word: &mut usize) {
        self.check(*word);
    }
}

/// Follows a nursery collection.
pub fn stacks(mutators: &impl Mutators, spaces: &Spaces) {
    mutators.visit_stacks(&mut Checker { spaces, young: FxHashSet::default(), pending: Vec::new() });
}

/// Follows a nursery collection. What the roots refer to has been kept, and so has what any kept object refers to. At the end of
/// a marking, that shows that it has reached all that a trace with the world stopped would. Every old slot that refers to
/// something young has its card marked, and the old space's count of bytes is right.
pub fn heap(mutators: &impl Mutators, spaces: &Spaces) {
    let mut checker = Checker { spaces, young: FxHashSet::default(), pending: Vec::new() };
    mutators.visit_stacks(&mut checker);
    scan::for_each_word(|word, _| checker.check(word.load(Relaxed)));
    let mut used = 0;
    let old = &spaces.old;
    // SAFETY: the world is stopped, and the collection is over.
    unsafe {
        old.tables.for_each_object(old.extent(), |object| {
            checker.check(object.address());
            checker.check_object(object);
            used += object.size();
        });
    }
    assert_eq!((used, used), (old.used, old.tables.live.bytes_set(old.extent())), "the old space is miscounted");
    while let Some(address) = checker.pending.pop() {
        // SAFETY: it has been checked.
        checker.check_object(unsafe { object_at(address) });
    }
}
