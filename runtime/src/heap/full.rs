//! The full collection: marks the old space, which holds everything by then, and slides it down.
//!
//! The bitmap has a bit for every word of a live object, so a new address is a per-block offset plus a bit count,
//! and headers stay intact.

use super::references::{self, Tracer};
use super::scan::{self, compress, expand, object_at};
use super::spaces::{self, Spaces};
use crate::model::compiled::CompiledCode;
use crate::model::layout::*;
use crate::model::{Class, Global, Loader, Obj, Owner, Root, Shape, Strength, known};
use crate::thread::frames::RootVisitor;
use crate::thread::safepoint::World;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Marker {
    bits: Vec<u64>,
    /// Compressed addresses of objects that may still be unmarked.
    stack: Vec<u32>,
    owners: Vec<&'static Owner>,
    discovered: Vec<usize>,
}

#[inline(always)]
fn word(address: usize) -> usize {
    (address - OLD_SPACE) / 8
}

/// Afterwards `Owner::is_alive` tells which classes survive, and weak roots of dead objects are null.
pub fn collect(world: &World, spaces: &mut Spaces) {
    let bits = vec![0; word(spaces.old_top) / 64 + 2];
    let mut marker = Marker { bits, stack: Vec::new(), owners: Vec::new(), discovered: Vec::new() };
    Owner::all().lock().iter().for_each(|owner| owner.marked.store(false, Relaxed));
    if known::options().disable_class_unloading {
        Owner::all().lock().iter().for_each(|owner| marker.keep_owner(owner));
    }
    world.threads.iter().for_each(|thread| thread.visit_roots(&mut marker));
    Root::for_each(|root, strength| {
        if strength == Strength::Strong {
            marker.slot(root.slot().as_ptr());
        }
    });
    Global::for_each(Strength::Strong, |global| marker.slot(global.slot().as_ptr()));
    marker.drain();
    references::process(&mut marker);

    let mut compactor = Compactor::new(marker.bits);
    world.threads.iter().for_each(|thread| thread.visit_roots(&mut compactor));
    Root::for_each(|root, _| compactor.update_or_clear(root.slot()));
    for strength in [Strength::Strong, Strength::Weak] {
        Global::for_each(strength, |global| compactor.update_or_clear(global.slot()));
    }
    let old_top = spaces.old_top;
    compactor.slide(spaces);
    // SAFETY: the world is stopped, and nothing is young.
    unsafe { spaces::cards(OLD_SPACE..old_top) }.fill(0);
}

#[inline(always)]
fn is_marked(bits: &[u64], address: usize) -> bool {
    bits[word(address) / 64] >> (word(address) % 64) & 1 != 0
}

impl Marker {
    #[inline(always)]
    fn push(&mut self, compressed: u32) {
        if compressed != 0 && !is_marked(&self.bits, expand(compressed)) {
            self.stack.push(compressed);
        }
    }

    #[inline(always)]
    fn mark_words(&mut self, address: usize, size: usize) {
        let (first, last) = (word(address), word(address + size) - 1);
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
            while let Some(address) = self.stack.pop().map(expand) {
                if is_marked(&self.bits, address) {
                    continue;
                }
                // SAFETY: only objects are pushed.
                let object = unsafe { object_at(address) };
                let class = object.class();
                self.mark_words(address, object.size_as(class));
                self.keep_owner(class.owner);
                // SAFETY: the slots are the object's.
                scan::for_each_reference(object, class, |slot| self.push(unsafe { *slot }));
                if class.shape as u8 >= Shape::Mirror as u8 {
                    self.mark_special(object, class);
                }
            }
            let Some(owner) = self.owners.pop() else { return };
            owner.roots.lock().iter().for_each(|root| self.slot(root.slot().as_ptr()));
        }
    }

    fn mark_special(&mut self, object: Obj, class: &Class) {
        match class.shape {
            Shape::Mirror if object.get::<u32>(MIRROR_CLASS) == 0 => {}
            Shape::Mirror => self.keep_owner(object.mirrored().owner),
            Shape::ClassLoader => {
                // SAFETY: the field holds null or the loader, which lives as long as the object.
                let loader = unsafe { (object.get::<u64>(LOADER_ADDRESS) as *const Loader).as_ref() };
                loader.inspect(|loader| self.keep_owner(loader.owner));
            }
            _ if references::may_be_cleared(object) => self.discovered.push(object.address()),
            _ => self.push(object.get(references::referent())),
        }
    }
}

impl RootVisitor for Marker {
    fn slot(&mut self, slot: *mut usize) {
        // SAFETY: by the trait's contract.
        self.push(compress(unsafe { *slot }));
    }

    fn class(&mut self, class: &'static Class) {
        self.keep_owner(class.owner);
    }

    fn code(&mut self, code: &'static CompiledCode) {
        if !code.on_stack.swap(true, Relaxed) {
            code.constants.iter().for_each(|root| self.slot(root.slot().as_ptr()));
            code.classes.iter().for_each(|class| self.keep_owner(class.owner));
        }
    }
}

impl Tracer for Marker {
    fn reached(&self, address: usize) -> Option<usize> {
        is_marked(&self.bits, address).then_some(address)
    }

    fn keep(&mut self, address: usize) -> usize {
        self.push(compress(address));
        self.drain();
        address
    }

    fn take_discovered(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.discovered)
    }
}

struct Compactor {
    bits: Vec<u64>,
    /// For each word of `bits`: the compressed new address of its first live word.
    offsets: Vec<u32>,
    /// Compressed; nothing below it moves.
    first_gap: u32,
}

impl Compactor {
    fn new(bits: Vec<u64>) -> Compactor {
        let mut next = compress(OLD_SPACE);
        let offsets = bits.iter().map(|block| (next, next += block.count_ones()).0).collect();
        let full_blocks = bits.iter().take_while(|&&block| block == !0).count();
        Compactor { bits, offsets, first_gap: compress(OLD_SPACE + full_blocks * 512) }
    }

    #[inline(always)]
    fn forward(&self, compressed: u32) -> u32 {
        if compressed < self.first_gap {
            return compressed;
        }
        let word = word(expand(compressed));
        self.offsets[word / 64] + (self.bits[word / 64] & !(!0 << (word % 64))).count_ones()
    }

    #[inline(always)]
    fn next_live(&self, address: usize) -> Option<usize> {
        let mut block = word(address) / 64;
        let mut bits = self.bits[block] & !0 << (word(address) % 64);
        while bits == 0 {
            block += 1;
            bits = *self.bits.get(block)?;
        }
        Some(OLD_SPACE + (block * 64 + bits.trailing_zeros() as usize) * 8)
    }

    fn update_or_clear(&mut self, slot: &AtomicUsize) {
        match slot.load(Relaxed) {
            0 => {}
            address if is_marked(&self.bits, address) => self.slot(slot.as_ptr()),
            _ => slot.store(0, Relaxed),
        }
    }

    fn slide(&self, spaces: &mut Spaces) {
        spaces.old_top = OLD_SPACE;
        let mut end = OLD_SPACE;
        while let Some(address) = self.next_live(end) {
            // SAFETY: a run of marks starts with an object, which nothing has overwritten yet.
            let object = unsafe { object_at(address) };
            let class = object.class();
            // SAFETY: the slots are the object's.
            let update = |slot: *mut u32| unsafe { *slot = self.forward(*slot) };
            scan::for_each_reference(object, class, update);
            if scan::is_reference(class) {
                update(object.slot(references::referent()));
            }
            let size = object.size_as(class);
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
    fn slot(&mut self, slot: *mut usize) {
        // SAFETY: by the trait's contract.
        unsafe { *slot = expand(self.forward(compress(*slot))) };
    }
}
