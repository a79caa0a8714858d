//! The nursery collection: a breadth-first copy from the stacks and the marked cards.
//!
//! A copied object's old class word becomes `FORWARDED`, and its old header the compressed new address.

use super::references::{self, Tracer};
use super::scan::{self, compress, expand, object_at};
use super::spaces::{self, CARD_SIZE, EDEN_TOP, Spaces};
use crate::model::layout::*;
use crate::model::{Class, Global, Obj, Offset, Root, Strength};
use crate::thread::frames::RootVisitor;
use crate::thread::safepoint::World;
use std::ops::Range;
use std::sync::atomic::Ordering;

const FORWARDED: u32 = 1;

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

/// Empties the eden. With `promote_all`, it empties the survivor spaces too.
pub fn collect(world: &World, spaces: &mut Spaces, promote_all: bool) {
    let start = SURVIVORS[usize::from(spaces.survivors.start == SURVIVORS[0])];
    let end = if promote_all { start } else { start + spaces.eden_size / 4 };
    let old_top = spaces.old_top;
    let mut copier =
        Copier { spaces, start, scanned: start, top: start, end, old_scanned: old_top, discovered: vec![] };
    for thread in world.threads {
        thread.buffer_top.set(0);
        thread.buffer_end.set(0);
        thread.visit_roots(&mut copier);
    }
    let mut visit_roots = |slots: Range<usize>| {
        for slot in slots.step_by(8) {
            copier.slot(slot as *mut usize);
            // SAFETY: the slot is a root's.
            if (1..OLD_SPACE).contains(unsafe { &*(slot as *const usize) }) {
                mark_card(slot);
            }
        }
    };
    Root::used_ranges().into_iter().for_each(|range| for_each_marked_card(range, &mut visit_roots));
    Global::for_each_young(Strength::Strong, |global| copier.slot(global.slot().as_ptr()));
    for_each_marked_card(OLD_SPACE..old_top, |card| copier.scan_card(card));
    copier.drain();
    references::process(&mut copier);
    let mut cleared = 0;
    Global::for_each_young(Strength::Weak, |global| {
        let target = copier.reached(global.slot().load(Ordering::Relaxed));
        global.slot().store(target.unwrap_or(0), Ordering::Relaxed);
        cleared += usize::from(target.is_none());
    });
    super::strings::note_cleared(cleared);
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

impl Copier<'_> {
    /// Whether `address` is in the eden or the survivor space being emptied.
    #[inline(always)]
    fn is_condemned(&self, address: usize) -> bool {
        address.wrapping_sub(EDEN) < OLD_SPACE - EDEN && address.wrapping_sub(self.start) >= SURVIVORS[1] - SURVIVORS[0]
    }

    #[inline(always)]
    fn evacuate(&mut self, address: usize) -> usize {
        // SAFETY: a condemned address is an object's.
        let object = unsafe { object_at(address) };
        let id: u32 = object.get(CLASS_OFFSET);
        if id == FORWARDED {
            return expand(object.get(Offset(0)));
        }
        // SAFETY: an object that is not forwarded names its class.
        let size = object.size_as(unsafe { Class::from_id(id) });
        let target = if address < SURVIVORS[0] && self.top + size <= self.end {
            self.top += size;
            self.top - size
        } else {
            self.spaces.allocate_old(size)
        };
        // SAFETY: both blocks have `size` bytes, a multiple of 8, in different spaces.
        unsafe { copy_words(address as *const u64, target as *mut u64, size / 8) };
        object.set(Offset(0), compress(target));
        object.set(CLASS_OFFSET, FORWARDED);
        target
    }

    #[inline(always)]
    fn update<const OLD: bool>(&mut self, slot: *mut u32) {
        // SAFETY: the slot belongs to an object that is not condemned.
        let mut address = expand(unsafe { *slot });
        if self.is_condemned(address) {
            address = self.evacuate(address);
            // SAFETY: as above.
            unsafe { *slot = compress(address) };
        }
        if OLD && address.wrapping_sub(EDEN) < OLD_SPACE - EDEN {
            mark_card(slot as usize);
        }
    }

    /// Returns the object's size.
    #[inline(always)]
    fn scan<const OLD: bool>(&mut self, address: usize) -> usize {
        // SAFETY: the scan pointers step from copy to copy.
        let object = unsafe { object_at(address) };
        let class = object.class();
        scan::for_each_reference(object, class, |slot| self.update::<OLD>(slot));
        if scan::is_reference(class) {
            self.discover(object);
        }
        object.size_as(class)
    }

    fn discover(&mut self, reference: Obj) {
        let slot = reference.slot(references::referent());
        let weak = references::may_be_cleared(reference);
        if weak && self.is_condemned(expand(reference.get(references::referent()))) {
            self.discovered.push(reference.address());
        } else {
            self.update::<true>(slot);
        }
    }

    fn scan_card(&mut self, card: Range<usize>) {
        let mut address = self.spaces.object_covering(card.start);
        while address < card.end {
            // SAFETY: the old space is a sequence of objects.
            let object = unsafe { object_at(address) };
            let class = object.class();
            for &offset in &class.reference_offsets {
                if card.contains(&(address + offset as usize)) {
                    self.update::<true>(object.slot(Offset(offset)));
                }
            }
            let run = scan::slot_run(object, class);
            (run.start.max(card.start)..run.end.min(card.end))
                .step_by(4)
                .for_each(|slot| self.update::<true>(slot as _));
            if scan::is_reference(class) && card.contains(&(address + references::referent().0 as usize)) {
                self.discover(object);
            }
            address += object.size_as(class);
        }
    }

    fn drain(&mut self) {
        while self.scanned < self.top || self.old_scanned < self.spaces.old_top {
            while self.scanned < self.top {
                self.scanned += self.scan::<false>(self.scanned);
            }
            while self.old_scanned < self.spaces.old_top {
                self.old_scanned += self.scan::<true>(self.old_scanned);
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
    fn slot(&mut self, slot: *mut usize) {
        // SAFETY: by the trait's contract.
        unsafe {
            if self.is_condemned(*slot) {
                *slot = self.evacuate(*slot);
            }
        }
    }
}

impl Tracer for Copier<'_> {
    fn reached(&self, address: usize) -> Option<usize> {
        if !self.is_condemned(address) {
            return Some(address);
        }
        // SAFETY: a referent is an object.
        let object = unsafe { object_at(address) };
        (object.get::<u32>(CLASS_OFFSET) == FORWARDED).then(|| expand(object.get(Offset(0))))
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
