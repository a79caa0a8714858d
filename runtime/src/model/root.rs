//! Words outside the heap that hold references for metadata and compiled code, at 32-bit addresses.
//!
//! The card table covers them, so a nursery collection visits only those that were written lately. It treats those all
//! as strong.
//!
//! The first words are *fixed*: each is handed out once, for a constant of code that may be saved, and is kept for that
//! code in later runs.

use super::Obj;
use super::layout::{FIXED_ROOTS, ROOT_MEMORY, ROOTS};
use super::objects::barrier;
use parking_lot::Mutex;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Strong,
    /// Cleared after finalization has had its chance, like a phantom reference. An `Owner`'s roots are of this kind,
    /// and are traced when the owner is found alive.
    Weak,
}

/// The address of a word that holds an object's full address, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Root(NonZeroU32);

/// Kept for the roots that are made where nothing may fail. Each of those follows a test of `Root::are_scarce`, or
/// belongs to compiled code.
const RESERVE: usize = 1 << 20;

/// A strength is `None` for a free word.
struct Table {
    fixed: Vec<Option<Strength>>,
    strengths: Vec<Option<Strength>>,
    free: Vec<Root>,
}

static TABLE: Mutex<Table> = Mutex::new(Table { fixed: Vec::new(), strengths: Vec::new(), free: Vec::new() });

impl Table {
    fn strength(&mut self, root: Root) -> Option<&mut Option<Strength>> {
        match root.index().checked_sub(FIXED_ROOTS) {
            Some(index) => self.strengths.get_mut(index),
            None => self.fixed.get_mut(root.index()),
        }
    }
}

/// Where a root or a global keeps the address of its object, or 0.
#[derive(Clone, Copy)]
pub struct RootWord(&'static AtomicUsize);

impl RootWord {
    /// # Safety
    /// `address` is in one of the tables of roots, which are never unmapped.
    #[inline(always)]
    pub(super) unsafe fn at(address: usize) -> RootWord {
        // SAFETY: by the contract.
        RootWord(unsafe { AtomicUsize::from_ptr(address as *mut usize) })
    }

    #[inline(always)]
    pub fn load(self, order: Ordering) -> usize {
        self.0.load(order)
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut usize {
        self.0.as_ptr()
    }

    pub(super) fn set(self, object: Option<Obj>) {
        self.0.store(Obj::bits(object) as usize, Ordering::Release);
    }

    pub fn clear(self) {
        self.0.store(0, Ordering::Relaxed);
    }

    /// # Safety
    /// The word is null and `address` is 0, or the running collection moves the word's object there.
    #[inline(always)]
    pub unsafe fn relocate(self, address: usize) {
        self.0.store(address, Ordering::Relaxed);
    }
}

impl Root {
    pub fn new(strength: Strength, object: Option<Obj>) -> Root {
        let mut table = TABLE.lock();
        let root = table.free.pop().unwrap_or_else(|| {
            table.strengths.push(None);
            Root::at(FIXED_ROOTS + table.strengths.len() - 1)
        });
        assert!(ROOTS.contains(&root.address()), "classes and constants are refused before the reserve is used up");
        // As for any other small allocation that the system refuses.
        if ROOT_MEMORY.cover(root.address() + 8).is_err() {
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<usize>());
        }
        table.strengths[root.index() - FIXED_ROOTS] = Some(strength);
        root.set(object);
        root
    }

    /// Whether no more classes or constants should be given one.
    pub fn are_scarce() -> bool {
        let table = TABLE.lock();
        let in_use = FIXED_ROOTS + table.strengths.len() - table.free.len();
        in_use + RESERVE >= ROOTS.len() / 8 || ROOT_MEMORY.cover(Root::at(in_use + RESERVE / 16).address()).is_err()
    }

    /// A weak root in a fixed word that no run has used, unless there is none left.
    pub fn new_fixed(object: Obj) -> Option<Root> {
        let mut table = TABLE.lock();
        let root = (table.fixed.len() < FIXED_ROOTS).then(|| Root::at(table.fixed.len()))?;
        table.fixed.push(Some(Strength::Weak));
        root.set(Some(object));
        Some(root)
    }

    /// Makes a fixed word a weak root again, unless it is in use.
    pub fn claim(self, object: Obj) -> Option<Root> {
        *TABLE.lock().fixed.get_mut(self.index()).filter(|strength| strength.is_none())? = Some(Strength::Weak);
        self.set(Some(object));
        Some(self)
    }

    pub fn fixed_count() -> usize {
        TABLE.lock().fixed.len()
    }

    /// Keeps the fixed words that earlier runs have used, unless that would leave few.
    pub fn set_aside(count: usize) -> bool {
        let leaves_enough = count < FIXED_ROOTS / 8 * 7;
        if leaves_enough {
            TABLE.lock().fixed.resize(count, None);
        }
        leaves_enough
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
        NonZeroU32::new(address as u32).filter(|_| ROOTS.contains(&address) && address.is_multiple_of(8)).map(Root)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get() as usize
    }

    #[inline(always)]
    pub fn word(self) -> RootWord {
        // SAFETY: the table's memory is never unmapped.
        unsafe { RootWord::at(self.address()) }
    }

    pub fn set(self, object: Option<Obj>) {
        self.word().set(object);
        self.remember();
    }

    /// Makes the next nursery collection visit it.
    #[inline]
    pub fn remember(self) {
        // SAFETY: it is a root.
        unsafe { barrier::after_store(self.address()) }
    }

    pub fn is_null(self) -> bool {
        self.word().load(Ordering::Relaxed) == 0
    }

    pub fn free(self) {
        let mut table = TABLE.lock();
        if table.strength(self).and_then(Option::take).is_some() {
            self.word().clear();
            if self.index() >= FIXED_ROOTS {
                table.free.push(self);
            }
        }
    }

    /// The addresses of all words ever used.
    pub fn used_ranges() -> [Range<usize>; 2] {
        let table = TABLE.lock();
        [(0, table.fixed.len()), (FIXED_ROOTS, table.strengths.len())]
            .map(|(first, count)| Root::at(first).address()..Root::at(first + count).address())
    }

    /// Visits the roots in use at these positions of the table, and tells whether it goes on beyond them. `visit` must not
    /// make or free one.
    pub fn visit_part(positions: Range<usize>, mut visit: impl FnMut(RootWord, Strength)) -> bool {
        let table = TABLE.lock();
        for (first, strengths) in [(0, &table.fixed), (FIXED_ROOTS, &table.strengths)] {
            for (position, &strength) in strengths.iter().enumerate().take(positions.end).skip(positions.start) {
                if let Some(strength) = strength {
                    visit(Root::at(first + position).word(), strength);
                }
            }
        }
        positions.end < table.fixed.len().max(table.strengths.len())
    }
}
