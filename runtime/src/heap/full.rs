//! The full collection: marks the old space, which holds all but pinned arrays by then, and slides it down.
//!
//! The marks cover every granule of a live object, so a new address is an offset for its card plus a count of bits, and
//! headers stay intact.

use super::bitmap::Bitmap;
use super::cards;
use super::marker::{Groups, Marker};
use super::mutators::Mutators;
use super::scan::{self, object_at};
use super::spaces::Spaces;
use super::tables::{Tables, block_size, card_size};
use crate::model::layout::{FAN_OUT_SHIFT, OLD_SPACE};
use crate::model::{Compressed, Slot};
use crate::thread::RootVisitor;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HugeObjects {
    /// The whole blocks between them become free all the same.
    Stay,
    Move,
}

/// Afterwards `Owner::is_alive` tells which classes survive, and weak roots of dead objects are null.
///
/// # Safety
/// The world is stopped, no cycle is in progress, and a nursery collection has just promoted all that it can.
pub unsafe fn collect(mutators: &impl Mutators, spaces: &mut Spaces, huge_objects: HugeObjects) {
    spaces.tenure_young_arrays();
    let tables = spaces.old.tables;
    let extent = spaces.old.extent();
    let mut marker = Marker::start(tables, Groups::None);
    mutators.visit_stacks(&mut marker);
    scan::for_each_word(|word, strength| marker.visit_word(word, strength));
    marker.finish(None);
    scan::for_each_word(|word, _| {
        if marker.is_unmarked(word.load(Relaxed)) {
            word.clear();
        }
    });

    let mut fixed = mutators.pinned();
    fixed.retain(|&array| array >= OLD_SPACE);
    if huge_objects == HugeObjects::Stay {
        fixed.append(&mut marker.huge_objects);
        fixed.sort_unstable();
    }
    let mut compactor = Compactor::new(tables.marks, extent.clone(), &fixed);
    mutators.visit_stacks(&mut compactor);
    // SAFETY: the slide moves each object there.
    scan::for_each_word(|word, _| unsafe { word.relocate(compactor.forward_address(word.load(Relaxed))) });
    let mut marked = Vec::new();
    for block in extent.clone().step_by(block_size()) {
        // SAFETY: the world is stopped.
        unsafe { cards::take_marked(block..block + block_size(), &mut marked) };
        marked.clear();
    }
    tables.live.clear(extent.clone());
    compactor.slide(&tables, extent.clone());
    tables.marks.clear(extent);
    spaces.old.used = marker.traced;
    spaces.old.sweep_compacted();
}

struct Compactor {
    marks: Bitmap,
    /// The granule at which the old space starts.
    base: u32,
    /// For each card: the new address of its first marked granule.
    offsets: Vec<Compressed>,
    /// Nothing below it moves.
    first_gap: Compressed,
    /// The holes before a fixed object in its card, in order. They are marked, so that nothing there moves.
    padding: Vec<Range<usize>>,
}

impl Compactor {
    /// `fixed` has the objects that stay where they are, in order.
    fn new(marks: Bitmap, extent: Range<usize>, fixed: &[usize]) -> Compactor {
        let card_of = |address: usize| address & !(card_size() - 1);
        let mut padding = Vec::new();
        for &object in fixed {
            while let Some(gap) = marks.next_gap(card_of(object)..object) {
                marks.set(gap.clone());
                padding.push(gap);
            }
        }
        let mut fixed_cards = fixed.iter().map(|&object| card_of(object)).peekable();
        let mut offsets = Vec::with_capacity(extent.len() / card_size());
        let mut next = Compressed::from_address(OLD_SPACE);
        for card in extent.clone().step_by(card_size()) {
            while fixed_cards.next_if_eq(&card).is_some() {
                next = Compressed::from_address(card);
            }
            offsets.push(next);
            next.0 = next.0.wrapping_add(marks.word_at(card).count_ones());
        }
        let first_gap = marks.next_clear(extent.clone()).unwrap_or(extent.end - 1);
        let base = Compressed::from_address(OLD_SPACE).0;
        Compactor { marks, base, offsets, first_gap: Compressed::from_address(first_gap.max(OLD_SPACE)), padding }
    }

    /// A compressed address counts granules, as the marks do.
    #[inline(always)]
    fn forward(&self, old: Compressed) -> Compressed {
        if old < self.first_gap {
            return old;
        }
        let granule = old.0 - self.base;
        let below = self.marks.word_at(old.address()) & !(!0 << (granule % u64::BITS));
        Compressed(self.offsets[(granule >> FAN_OUT_SHIFT) as usize].0 + below.count_ones())
    }

    #[inline(always)]
    fn forward_address(&self, old: usize) -> usize {
        self.forward(Compressed::from_address(old)).address()
    }

    fn slide(&self, tables: &Tables, extent: Range<usize>) {
        let mut padding = self.padding.iter().peekable();
        let mut filled = OLD_SPACE..OLD_SPACE;
        let mut end = OLD_SPACE;
        while let Some(address) = self.marks.next_set(end..extent.end) {
            if let Some(gap) = padding.next_if(|gap| gap.start == address) {
                end = gap.end;
                continue;
            }
            // SAFETY: a run of marks starts with an object, which nothing has overwritten yet.
            let object = unsafe { object_at(address) };
            let size = object.size();
            let target = self.forward_address(address);
            let update = |slot: Slot| {
                let old = slot.peek();
                // SAFETY: its object will have been moved there by the end. The slot's new place lies in the heap.
                unsafe {
                    if old >= self.first_gap {
                        slot.poke(self.forward(old));
                    } else if old.0.wrapping_sub(1) < self.base - 1 {
                        // It is a pinned array in the nursery.
                        Slot::at(slot.address() - address + target).remember();
                    }
                }
            };
            scan::for_each_slot(object, update);
            if let Some(referent) = scan::referent(object) {
                update(referent);
            }
            if target != address {
                // SAFETY: what lies below has been moved already.
                unsafe { (target as *mut u8).copy_from(address as *const u8, size) };
                tables.note_start(target, size);
            }
            if target != filled.end {
                tables.live.set(std::mem::replace(&mut filled, target..target));
            }
            filled.end += size;
            end = address + size;
        }
        tables.live.set(filled);
    }
}

impl RootVisitor for Compactor {
    fn reference(&mut self, word: &mut usize) {
        *word = self.forward_address(*word);
    }
}
