//! References in the heap.

use super::barrier;
use super::obj::{Obj, Offset};
use crate::model::layout::reference_shift;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

/// An address, or null, in the form that the heap holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Compressed(pub u32);

impl Compressed {
    pub const NULL: Compressed = Compressed(0);

    #[inline(always)]
    pub fn from_address(address: usize) -> Compressed {
        Compressed((address >> reference_shift()) as u32)
    }

    #[inline(always)]
    pub fn of(object: Option<Obj>) -> Compressed {
        Compressed::from_address(Obj::bits(object) as usize)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        (self.0 as usize) << reference_shift()
    }
}

/// A field or an element that holds a reference. Like its object, it stays where it is during `'t`.
#[derive(Clone, Copy)]
pub struct Slot<'t>(&'t AtomicU32);

impl<'t> Slot<'t> {
    pub const SIZE: usize = size_of::<Compressed>();

    /// # Safety
    /// An object has a reference at `address`, and no collection runs during `'t`.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Slot<'t> {
        // SAFETY: by the contract.
        Slot(unsafe { AtomicU32::from_ptr(address as *mut u32) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// Where it lies in `holder`.
    pub fn offset_in(self, holder: Obj) -> Offset {
        Offset((self.address() - holder.address()) as u32)
    }

    #[inline(always)]
    fn object(bits: u32) -> Option<Obj<'t>> {
        // SAFETY: a slot holds null or an object.
        unsafe { Obj::from_address(Compressed(bits).address()) }
    }

    #[inline(always)]
    pub fn load(self) -> Option<Obj<'t>> {
        Slot::object(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn load_volatile(self) -> Option<Obj<'t>> {
        Slot::object(self.0.load(SeqCst))
    }

    /// Stores with release order, so that whoever sees the reference sees the header and final fields behind it.
    #[inline(always)]
    pub fn store(self, value: Option<Obj>) {
        self.0.store(Compressed::of(value).0, Release);
        self.remember();
    }

    /// Gives what was there, as an error unless that was `expected`.
    #[inline(always)]
    pub fn compare_exchange(self, expected: Option<Obj>, new: Option<Obj>) -> Result<Option<Obj<'t>>, Option<Obj<'t>>> {
        let result = self.0.compare_exchange(Compressed::of(expected).0, Compressed::of(new).0, SeqCst, SeqCst);
        self.remember();
        result.map(Slot::object).map_err(Slot::object)
    }

    /// For a collection, in which a slot may hold an object's old address.
    #[inline(always)]
    pub fn peek(self) -> Compressed {
        Compressed(self.0.load(Relaxed))
    }

    /// Writes without the barrier.
    ///
    /// # Safety
    /// No Java code runs before the slot holds null or an object, and is remembered if that is young.
    #[inline(always)]
    pub unsafe fn poke(self, value: Compressed) {
        self.0.store(value.0, Relaxed);
    }

    /// Makes the next nursery collection visit the slot.
    #[inline(always)]
    pub fn remember(self) {
        // SAFETY: a slot lies in the heap.
        unsafe { barrier::after_store(self.address()) }
    }
}

impl<'t> Obj<'t> {
    /// # Safety
    /// The object has a reference at `offset`.
    #[inline(always)]
    pub unsafe fn slot_at(self, offset: Offset) -> Slot<'t> {
        // SAFETY: by the contract.
        unsafe { Slot::at(self.pointer::<Compressed>(offset) as usize) }
    }
}
