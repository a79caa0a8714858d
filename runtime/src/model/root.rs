//! Slots outside the heap that hold references for metadata, compiled code and native code.
//!
//! The card table covers them, so a nursery collection visits only those that were written lately. It treats them all
//! as strong.

use super::Obj;
use super::layout::{ROOTS, mark_card};
use parking_lot::Mutex;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Strong,
    /// Cleared after finalization has had its chance, like a phantom reference. An `Owner`'s roots are of this kind,
    /// and are traced when the owner is found alive.
    Weak,
}

/// The address of a slot that holds an object's full address, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Root(NonZeroU32);

struct Table {
    /// `None` for a free slot.
    strengths: Vec<Option<Strength>>,
    free: Vec<Root>,
}

static TABLE: Mutex<Table> = Mutex::new(Table { strengths: Vec::new(), free: Vec::new() });

impl Root {
    pub fn new(strength: Strength, object: Option<Obj>) -> Root {
        let mut table = TABLE.lock();
        let root = table.free.pop().unwrap_or_else(|| {
            table.strengths.push(None);
            Root::at(table.strengths.len() - 1)
        });
        if !ROOTS.contains(&root.address()) {
            eprintln!("rjit: more than {} global references and constants are in use", ROOTS.len() / 8);
            std::process::exit(1);
        }
        table.strengths[root.index()] = Some(strength);
        root.set(object);
        root
    }

    fn at(index: usize) -> Root {
        Root(NonZeroU32::MIN.saturating_add((ROOTS.start + index * 8 - 1) as u32))
    }

    fn index(self) -> usize {
        (self.address() - ROOTS.start) / 8
    }

    /// The root at `address`, if that is one.
    #[inline(always)]
    pub fn from_address(address: usize) -> Option<Root> {
        NonZeroU32::new(address as u32).filter(|_| ROOTS.contains(&address)).map(Root)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get() as usize
    }

    #[inline(always)]
    pub fn slot(self) -> &'static AtomicUsize {
        // SAFETY: the table's memory is never unmapped.
        unsafe { AtomicUsize::from_ptr(self.address() as *mut usize) }
    }

    pub fn set(self, object: Option<Obj>) {
        self.slot().store(Obj::bits(object) as usize, Ordering::Release);
        mark_card(self.address());
    }

    pub fn is_null(self) -> bool {
        self.slot().load(Ordering::Relaxed) == 0
    }

    /// `None` once freed.
    pub fn strength(self) -> Option<Strength> {
        TABLE.lock().strengths.get(self.index()).copied().flatten()
    }

    pub fn free(self) {
        let mut table = TABLE.lock();
        if table.strengths.get_mut(self.index()).and_then(Option::take).is_some() {
            self.slot().store(0, Ordering::Relaxed);
            table.free.push(self);
        }
    }

    /// The addresses of all slots ever used.
    pub fn used_range() -> std::ops::Range<usize> {
        ROOTS.start..ROOTS.start + TABLE.lock().strengths.len() * 8
    }

    /// Visits the roots in use. `visit` must not make or free one.
    pub fn for_each(mut visit: impl FnMut(Root, Strength)) {
        for (index, strength) in TABLE.lock().strengths.iter().enumerate() {
            if let Some(strength) = *strength {
                visit(Root::at(index), strength);
            }
        }
    }
}
