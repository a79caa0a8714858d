//! Checks the heap after a collection, in stress mode.

use super::references;
use super::scan::{self, expand, object_at};
use super::spaces::{self, Spaces};
use crate::model::event::Collection;
use crate::model::layout::{CLASS_OFFSET, METASPACE, OLD_SPACE};
use crate::thread::frames::RootVisitor;
use crate::thread::safepoint::World;

struct Checker<'a>(&'a Spaces);

impl Checker<'_> {
    fn check(&self, address: usize) {
        if address != 0 {
            let in_use = self.0.survivors.contains(&address) || (OLD_SPACE..self.0.old_top).contains(&address);
            assert!(in_use && address.is_multiple_of(8), "a reference to {address:#x} survived a collection");
            // SAFETY: the address is in use.
            let class = unsafe { object_at(address) }.get::<u32>(CLASS_OFFSET) as usize;
            assert!(METASPACE.contains(&class), "there is no object at {address:#x}");
        }
    }
}

impl RootVisitor for Checker<'_> {
    fn slot(&mut self, slot: *mut usize) {
        // SAFETY: by the trait's contract.
        self.check(unsafe { *slot });
    }
}

/// Every reference leads to an object, and every old one that leads to a young object has its card marked.
pub fn verify(world: &World, spaces: &Spaces, kind: Collection) {
    let mut checker = Checker(spaces);
    world.threads.iter().for_each(|thread| thread.visit_roots(&mut checker));
    // Walking the old space each time would make stress runs too slow to be used.
    let whole =
        kind == Collection::Full || super::policy::EPOCH.load(std::sync::atomic::Ordering::Relaxed).is_multiple_of(16);
    for space in [spaces.survivors.clone(), OLD_SPACE..if whole { spaces.old_top } else { OLD_SPACE }] {
        let mut address = space.start;
        while address < space.end {
            checker.check(address);
            // SAFETY: just checked.
            let object = unsafe { object_at(address) };
            let check = |slot: *mut u32| {
                // SAFETY: the slot is the object's, and the world is stopped.
                let (target, card) = unsafe { (expand(*slot), spaces::cards(slot as usize..slot as usize + 1)[0]) };
                checker.check(target);
                let remembered = address < OLD_SPACE || !spaces.survivors.contains(&target) || card != 0;
                assert!(remembered, "a store into a {} missed its card", object.class());
            };
            scan::for_each_reference(object, object.class(), check);
            if scan::is_reference(object.class()) {
                check(object.slot(references::referent()));
            }
            address += object.size();
        }
    }
}
