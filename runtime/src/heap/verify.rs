//! Checks the heap after a collection, in stress mode.

use super::scan::{self, object_at};
use super::spaces::{self, Spaces};
use crate::model::Slot;
use crate::model::event::Collection;
use crate::model::layout::{CLASS_OFFSET, METASPACE, OLD_SPACE};
use crate::thread::{RootVisitor, World};

struct Checker<'a>(&'a Spaces);

impl Checker<'_> {
    fn check(&self, address: usize) {
        if address != 0 {
            let in_use = self.0.survivors.contains(&address) || (OLD_SPACE..self.0.old_top).contains(&address);
            assert!(in_use && address.is_multiple_of(8), "a reference to {address:#x} survived a collection");
            // SAFETY: the address is in use.
            let class = unsafe { object_at(address).read::<u32>(CLASS_OFFSET) } as usize;
            assert!(METASPACE.contains(&class), "there is no object at {address:#x}");
        }
    }
}

impl RootVisitor for Checker<'_> {
    fn reference(&mut self, word: &mut usize) {
        self.check(*word);
    }
}

/// Every reference leads to an object, and every old one that leads to a young object has its card marked.
pub fn verify(world: &World, spaces: &Spaces, kind: Collection, epoch: u64) {
    let mut checker = Checker(spaces);
    world.stacks.iter().for_each(|stack| stack.visit_roots(&mut checker));
    // Walking the old space each time would make stress runs too slow to be used.
    let whole = kind == Collection::Full || epoch.is_multiple_of(16);
    for space in [spaces.survivors.clone(), OLD_SPACE..if whole { spaces.old_top } else { OLD_SPACE }] {
        let mut address = space.start;
        while address < space.end {
            checker.check(address);
            // SAFETY: just checked.
            let object = unsafe { object_at(address) };
            let check = |slot: Slot| {
                let target = slot.peek().address();
                checker.check(target);
                // SAFETY: the world is stopped.
                let card = unsafe { spaces::cards(slot.address()..slot.address() + 1)[0] };
                let remembered = address < OLD_SPACE || !spaces.survivors.contains(&target) || card != 0;
                assert!(remembered, "a store into a {} missed its card", object.class());
            };
            scan::for_each_slot(object, check);
            if let Some(referent) = scan::referent(object) {
                check(referent);
            }
            address += object.size();
        }
    }
}
