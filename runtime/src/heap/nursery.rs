//! The nursery collection: a breadth-first copy from the stacks and the marked cards.
//!
//! A copied object's old class word becomes `FORWARDED`, and its old header the compressed new address.

use super::interned;
use super::references::{self, Tracer};
use super::scan::{self, object_at};
use super::spaces::{self, CARD_SIZE, EDEN_TOP, Spaces};
use crate::model::layout::*;
use crate::model::{Compressed, Global, Obj, Offset, Root, RootWord, Slot, Strength};
use crate::thread::{RootVisitor, World};
use std::ops::Range;
use std::sync::atomic::Ordering;

const FORWARDED: u32 = 1;
const FORWARDING_ADDRESS: Offset = Offset(0);

struct Copier<'a> {
    spaces: &'a mut Spaces,
    /// The survivor space being filled: its start, what has been scanned, its top and its end.
    start: usize,
    scanned: usize,
    top: usize,
    end: usize,
    old_scanned: usize,
    discovered: Vec<usize>,
}

/// Which of the objects that survive go to the old space.
#[derive(Clone, Copy)]
pub enum Promotion {
    /// Those that have survived before, and those for which the survivor space has no room.
    ByAge,
    All,
}

/// Empties the eden.
pub fn collect(world: &World, spaces: &mut Spaces, promotion: Promotion) {
    let start = SURVIVORS[usize::from(spaces.survivors.start == SURVIVORS[0])];
    let end = match promotion {
        Promotion::ByAge => start + spaces.eden_size / 4,
        Promotion::All => start,
    };
    let old_top = spaces.old_top;
    let mut copier =
        Copier { spaces, start, scanned: start, top: start, end, old_scanned: old_top, discovered: vec![] };
    for stack in world.stacks {
        stack.buffer().clear();
        stack.visit_roots(&mut copier);
    }
    for range in Root::used_ranges() {
        for_each_marked_card(range, |card| copier.scan_roots(card));
    }
    Global::for_each_young(Strength::Strong, |global| copier.update_word(global.word()));
    for_each_marked_card(OLD_SPACE..old_top, |card| copier.scan_card(card));
    copier.drain();
    references::process(&mut copier);
    let mut cleared = 0;
    Global::for_each_young(Strength::Weak, |global| {
        if let Some(address) = copier.reached(global.word().load(Ordering::Relaxed)) {
            // SAFETY: that is where the object is now.
            unsafe { global.word().relocate(address) };
        } else {
            global.word().clear();
            cleared += 1;
        }
    });
    interned::note_cleared(cleared);
    spaces.survivors = start..copier.top;
    spaces.old_touched = spaces.old_touched.max(spaces.old_top);
    EDEN_TOP.store(EDEN, Ordering::Relaxed);
}

/// Clears each marked card, and visits its part of `range`.
fn for_each_marked_card(range: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
    const GROUP: usize = 64 * CARD_SIZE;
    for group in range.clone().step_by(GROUP) {
        let mut marks = [0; 64];
        // SAFETY: the world is stopped, and the slice is gone before `visit` marks cards again.
        let cards = unsafe { spaces::cards(group..group + GROUP) };
        if cards.iter().fold(0, |any, mark| any | mark) == 0 {
            continue;
        }
        marks.swap_with_slice(cards);
        for (index, _) in marks.iter().enumerate().filter(|(_, mark)| **mark != 0) {
            let start = group + index * CARD_SIZE;
            if start < range.end {
                visit(start..range.end.min(start + CARD_SIZE));
            }
        }
    }
}

#[inline(always)]
fn is_young(address: usize) -> bool {
    address.wrapping_sub(EDEN) < OLD_SPACE - EDEN
}

/// Where an object has been copied to, if it has.
#[inline(always)]
fn forwarding(object: Obj) -> Option<usize> {
    // SAFETY: every object has both words.
    unsafe {
        (object.read::<u32>(CLASS_OFFSET) == FORWARDED).then(|| Compressed(object.read(FORWARDING_ADDRESS)).address())
    }
}

impl Copier<'_> {
    /// Whether `address` is in the eden or the survivor space being emptied.
    #[inline(always)]
    fn is_condemned(&self, address: usize) -> bool {
        is_young(address) && address.wrapping_sub(self.start) >= SURVIVORS[1] - SURVIVORS[0]
    }

    #[inline(always)]
    fn evacuate(&mut self, address: usize) -> usize {
        // SAFETY: a condemned address is an object's.
        let object = unsafe { object_at(address) };
        if let Some(target) = forwarding(object) {
            return target;
        }
        let size = object.size();
        let target = if address < SURVIVORS[0] && self.top + size <= self.end {
            self.top += size;
            self.top - size
        } else {
            self.spaces.allocate_old(size)
        };
        // SAFETY: both blocks have `size` bytes, a multiple of 8, in different spaces. From now on only `forwarding`
        // looks at the original.
        unsafe {
            copy_words(address as *const u64, target as *mut u64, size / 8);
            object.write(FORWARDING_ADDRESS, Compressed::from_address(target).0);
            object.write(CLASS_OFFSET, FORWARDED);
        }
        target
    }

    /// Returns what the slot holds afterwards.
    #[inline(always)]
    fn update(&mut self, slot: Slot) -> usize {
        let address = slot.peek().address();
        if !self.is_condemned(address) {
            return address;
        }
        let target = self.evacuate(address);
        // SAFETY: the copy is there, and `update_old` remembers the slots that need it.
        unsafe { slot.poke(Compressed::from_address(target)) };
        target
    }

    /// For a slot that may lie in the old space.
    #[inline(always)]
    fn update_old(&mut self, slot: Slot) {
        if is_young(self.update(slot)) {
            slot.remember();
        }
    }

    fn update_word(&mut self, word: RootWord) {
        let mut address = word.load(Ordering::Relaxed);
        self.reference(&mut address);
        // SAFETY: that is where the object is now.
        unsafe { word.relocate(address) };
    }

    /// Returns the object's size.
    #[inline(always)]
    fn scan<R>(&mut self, address: usize, mut update: impl FnMut(&mut Self, Slot) -> R) -> usize {
        // SAFETY: the scan pointers step from copy to copy.
        let object = unsafe { object_at(address) };
        scan::for_each_slot(object, |slot| {
            update(self, slot);
        });
        if let Some(referent) = scan::referent(object) {
            self.discover(object, referent);
        }
        object.size()
    }

    fn discover(&mut self, reference: Obj, referent: Slot) {
        if references::may_be_cleared(reference) && self.is_condemned(referent.peek().address()) {
            self.discovered.push(reference.address());
        } else {
            self.update_old(referent);
        }
    }

    fn scan_roots(&mut self, card: Range<usize>) {
        for root in card.step_by(8).filter_map(Root::from_address) {
            self.update_word(root.word());
            if is_young(root.word().load(Ordering::Relaxed)) {
                root.remember();
            }
        }
    }

    fn scan_card(&mut self, card: Range<usize>) {
        let mut address = self.spaces.object_covering(card.start);
        while address < card.end {
            // SAFETY: the old space is a sequence of objects.
            let object = unsafe { object_at(address) };
            scan::for_each_slot_in(object, &card, |slot| self.update_old(slot));
            if let Some(referent) = scan::referent(object).filter(|slot| card.contains(&slot.address())) {
                self.discover(object, referent);
            }
            address += object.size();
        }
    }

    fn drain(&mut self) {
        while self.scanned < self.top || self.old_scanned < self.spaces.old_top {
            while self.scanned < self.top {
                self.scanned += self.scan(self.scanned, Self::update);
            }
            while self.old_scanned < self.spaces.old_top {
                self.old_scanned += self.scan(self.old_scanned, Self::update_old);
            }
        }
    }
}

/// # Safety
/// As for `copy_nonoverlapping`, with `count` at least 1.
#[inline(always)]
unsafe fn copy_words(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: by the contract. Small objects are copied as two overlapping halves, which needs no call or loop.
    unsafe {
        match count {
            1 => *to = *from,
            2..=4 => [0, count - 2].into_iter().for_each(|at| to.add(at).copy_from_nonoverlapping(from.add(at), 2)),
            5..=8 => [0, count - 4].into_iter().for_each(|at| to.add(at).copy_from_nonoverlapping(from.add(at), 4)),
            _ => to.copy_from_nonoverlapping(from, count),
        }
    }
}

impl RootVisitor for Copier<'_> {
    #[inline]
    fn reference(&mut self, word: &mut usize) {
        if self.is_condemned(*word) {
            *word = self.evacuate(*word);
        }
    }
}

impl Tracer for Copier<'_> {
    fn reached(&self, address: usize) -> Option<usize> {
        if !self.is_condemned(address) {
            return Some(address);
        }
        // SAFETY: a referent is an object.
        forwarding(unsafe { object_at(address) })
    }

    fn keep(&mut self, address: usize) -> usize {
        let target = self.evacuate(address);
        self.drain();
        target
    }

    fn take_discovered(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.discovered)
    }
}
