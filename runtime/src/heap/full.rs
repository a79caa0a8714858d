//! The full collection: marks the old space, which holds everything by then, and slides it down.
//!
//! The bitmap has a bit for every word of a live object, so a new address is a per-block offset plus a bit count,
//! and headers stay intact.

use super::references::{self, Tracer};
use super::scan::{self, object_at};
use super::spaces::{self, Spaces};
use crate::model::compiled::CompiledCode;
use crate::model::layout::*;
use crate::model::{Class, Compressed, Global, Obj, Owner, Root, RootWord, Slot, Strength};
use crate::options::options;
use crate::thread::{RootVisitor, World};
use std::sync::atomic::Ordering::Relaxed;

struct Marker {
    bits: Vec<u64>,
    /// Objects that may still be unmarked.
    stack: Vec<Compressed>,
    owners: Vec<&'static Owner>,
    discovered: Vec<usize>,
}

#[inline(always)]
fn word_index(address: usize) -> usize {
    (address - OLD_SPACE) / 8
}

/// Afterwards `Owner::is_alive` tells which classes survive, and weak roots of dead objects are null.
pub fn collect(world: &World, spaces: &mut Spaces) {
    let bits = vec![0; word_index(spaces.old_top) / 64 + 2];
    let mut marker = Marker { bits, stack: Vec::new(), owners: Vec::new(), discovered: Vec::new() };
    Owner::all().lock().iter().for_each(|owner| owner.marked.store(false, Relaxed));
    if options().disable_class_unloading {
        Owner::all().lock().iter().for_each(|owner| marker.keep_owner(owner));
    }
    world.stacks.iter().for_each(|stack| stack.visit_roots(&mut marker));
    Root::for_each(|root, strength| {
        if strength == Strength::Strong {
            marker.push_word(root.word());
        }
    });
    Global::for_each(Strength::Strong, |global| marker.push_word(global.word()));
    marker.drain();
    references::process(&mut marker);

    let mut compactor = Compactor::new(marker.bits);
    world.stacks.iter().for_each(|stack| stack.visit_roots(&mut compactor));
    Root::for_each(|root, _| compactor.update_or_clear(root.word()));
    for strength in [Strength::Strong, Strength::Weak] {
        Global::for_each(strength, |global| compactor.update_or_clear(global.word()));
    }
    let old_top = spaces.old_top;
    compactor.slide(spaces);
    // SAFETY: the world is stopped, and nothing is young.
    unsafe { spaces::cards(OLD_SPACE..old_top) }.fill(0);
}

#[inline(always)]
fn is_marked(bits: &[u64], address: usize) -> bool {
    bits[word_index(address) / 64] >> (word_index(address) % 64) & 1 != 0
}

impl Marker {
    #[inline(always)]
    fn push(&mut self, target: Compressed) {
        if target != Compressed::NULL && !is_marked(&self.bits, target.address()) {
            self.stack.push(target);
        }
    }

    fn push_word(&mut self, word: RootWord) {
        self.push(Compressed::from_address(word.load(Relaxed)));
    }

    #[inline(always)]
    fn mark_words(&mut self, address: usize, size: usize) {
        let (first, last) = (word_index(address), word_index(address + size) - 1);
        let (head, tail) = (!0u64 << (first % 64), !0u64 >> (63 - last % 64));
        if first / 64 == last / 64 {
            self.bits[first / 64] |= head & tail;
        } else {
            self.bits[first / 64] |= head;
            self.bits[first / 64 + 1..last / 64].fill(!0);
            self.bits[last / 64] |= tail;
        }
    }

    #[inline(always)]
    fn keep_owner(&mut self, owner: &'static Owner) {
        if !owner.is_alive() {
            owner.marked.store(true, Relaxed);
            self.owners.push(owner);
        }
    }

    fn drain(&mut self) {
        loop {
            while let Some(address) = self.stack.pop().map(Compressed::address) {
                if is_marked(&self.bits, address) {
                    continue;
                }
                // SAFETY: only objects are pushed.
                let object = unsafe { object_at(address) };
                let class = object.class();
                self.mark_words(address, object.size());
                self.keep_owner(class.owner);
                scan::for_each_slot(object, |slot| self.push(slot.peek()));
                if class.shape.is_special() {
                    self.mark_special(object);
                }
            }
            let Some(owner) = self.owners.pop() else { return };
            owner.roots.lock().iter().for_each(|root| self.push_word(root.word()));
        }
    }

    fn mark_special(&mut self, object: Obj) {
        if let Some(class) = object.as_mirror() {
            self.keep_owner(class.owner);
        } else if let Some(loader) = object.as_loader() {
            self.keep_owner(loader.owner);
        } else if let Some(referent) = scan::referent(object) {
            if references::may_be_cleared(object) {
                self.discovered.push(object.address());
            } else {
                self.push(referent.peek());
            }
        }
    }
}

impl RootVisitor for Marker {
    fn reference(&mut self, word: &mut usize) {
        self.push(Compressed::from_address(*word));
    }

    fn class(&mut self, class: &'static Class) {
        self.keep_owner(class.owner);
    }

    fn code(&mut self, code: &'static CompiledCode) {
        if !code.on_stack.swap(true, Relaxed) {
            code.constants.iter().for_each(|root| self.push_word(root.word()));
            code.classes.iter().for_each(|class| self.keep_owner(class.owner));
        }
    }
}

impl Tracer for Marker {
    fn reached(&self, address: usize) -> Option<usize> {
        is_marked(&self.bits, address).then_some(address)
    }

    fn keep(&mut self, address: usize) -> usize {
        self.push(Compressed::from_address(address));
        self.drain();
        address
    }

    fn take_discovered(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.discovered)
    }
}

struct Compactor {
    bits: Vec<u64>,
    /// For each word of `bits`: the new address of its first live word.
    offsets: Vec<Compressed>,
    /// Nothing below it moves.
    first_gap: Compressed,
}

impl Compactor {
    fn new(bits: Vec<u64>) -> Compactor {
        let mut offsets = Vec::with_capacity(bits.len());
        let mut next = Compressed::from_address(OLD_SPACE);
        for block in &bits {
            offsets.push(next);
            next.0 += block.count_ones();
        }
        let full_blocks = bits.iter().take_while(|&&block| block == !0).count();
        Compactor { bits, offsets, first_gap: Compressed::from_address(OLD_SPACE + full_blocks * 512) }
    }

    /// A compressed address counts words, as the bitmap does.
    #[inline(always)]
    fn forward(&self, old: Compressed) -> Compressed {
        if old < self.first_gap {
            return old;
        }
        let word = word_index(old.address());
        Compressed(self.offsets[word / 64].0 + (self.bits[word / 64] & !(!0 << (word % 64))).count_ones())
    }

    fn forward_address(&self, old: usize) -> usize {
        self.forward(Compressed::from_address(old)).address()
    }

    #[inline(always)]
    fn next_live(&self, address: usize) -> Option<usize> {
        let mut block = word_index(address) / 64;
        let mut bits = self.bits[block] & !0 << (word_index(address) % 64);
        while bits == 0 {
            block += 1;
            bits = *self.bits.get(block)?;
        }
        Some(OLD_SPACE + (block * 64 + bits.trailing_zeros() as usize) * 8)
    }

    fn update_or_clear(&self, word: RootWord) {
        match word.load(Relaxed) {
            0 => {}
            // SAFETY: the slide moves the object there.
            address if is_marked(&self.bits, address) => unsafe { word.relocate(self.forward_address(address)) },
            _ => word.clear(),
        }
    }

    fn slide(&self, spaces: &mut Spaces) {
        spaces.old_top = OLD_SPACE;
        let mut end = OLD_SPACE;
        while let Some(address) = self.next_live(end) {
            // SAFETY: a run of marks starts with an object, which nothing has overwritten yet.
            let object = unsafe { object_at(address) };
            // SAFETY: the target will have been moved there by the end, and nothing is young.
            let update = |slot: Slot| unsafe { slot.poke(self.forward(slot.peek())) };
            scan::for_each_slot(object, update);
            if let Some(referent) = scan::referent(object) {
                update(referent);
            }
            let size = object.size();
            let target = spaces.allocate_old(size);
            if target != address {
                // SAFETY: what lies below has been moved already.
                unsafe { (target as *mut u8).copy_from(address as *const u8, size) };
            }
            end = address + size;
        }
    }
}

impl RootVisitor for Compactor {
    fn reference(&mut self, word: &mut usize) {
        *word = self.forward_address(*word);
    }
}
