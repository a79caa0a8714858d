//! References outside the heap of which a program may ask for any number: JNI's global references, interned strings
//! and the like. Unlike a [`Root`](super::Root), one has no 32-bit address for code to name, and never changes its
//! object. So the young ones can be listed, and a nursery collection visits no others.

use super::layout::OLD_SPACE;
use super::slots::Slots;
use super::{Obj, Strength};
use parking_lot::Mutex;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The address of a slot that holds an object's address, or 0 once a collection has cleared a weak one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global(NonZeroUsize);

#[derive(Clone, Copy, Default)]
struct State {
    /// `None` for a free slot.
    strength: Option<Strength>,
    /// Whether `Table::young` has it.
    is_listed: bool,
}

struct Table {
    slots: Slots,
    states: Vec<State>,
    free: Vec<usize>,
    /// The slots that may refer to the nursery.
    young: Vec<usize>,
}

static TABLE: Mutex<Table> =
    Mutex::new(Table { slots: Slots::new(), states: Vec::new(), free: Vec::new(), young: Vec::new() });

impl Table {
    fn global(&mut self, index: usize) -> Global {
        Global(NonZeroUsize::new(self.slots.at(index) as usize).expect("a slot has an address"))
    }

    fn in_use(&self, address: usize) -> Option<(usize, Strength)> {
        let index = self.slots.index_of(address)?;
        Some((index, self.states.get(index)?.strength?))
    }
}

impl Global {
    pub fn new(strength: Strength, object: Obj) -> Global {
        let table = &mut *TABLE.lock();
        let index = table.free.pop().unwrap_or(table.states.len());
        if index == table.states.len() {
            table.states.push(State::default());
        }
        let state = &mut table.states[index];
        state.strength = Some(strength);
        if object.address() < OLD_SPACE && !state.is_listed {
            state.is_listed = true;
            table.young.push(index);
        }
        let global = table.global(index);
        global.slot().store(object.address(), Ordering::Release);
        global
    }

    /// The strength of the global at `address`, if that is one.
    pub fn strength_at(address: usize) -> Option<Strength> {
        TABLE.lock().in_use(address).map(|(_, strength)| strength)
    }

    /// Frees the global at `address`, if that is one. The thread is running.
    pub fn free_at(address: usize) {
        let mut table = TABLE.lock();
        if let Some((index, _)) = table.in_use(address) {
            table.global(index).slot().store(0, Ordering::Relaxed);
            table.states[index].strength = None;
            table.free.push(index);
        }
    }

    pub fn free(self) {
        Global::free_at(self.address().get());
    }

    #[inline(always)]
    pub fn address(self) -> NonZeroUsize {
        self.0
    }

    #[inline(always)]
    pub fn slot(self) -> &'static AtomicUsize {
        // SAFETY: the table never shrinks.
        unsafe { AtomicUsize::from_ptr(self.0.get() as *mut usize) }
    }

    pub fn is_cleared(self) -> bool {
        self.slot().load(Ordering::Relaxed) == 0
    }

    /// Visits the globals of this strength. `visit` must not make or free one.
    pub fn for_each(strength: Strength, mut visit: impl FnMut(Global)) {
        let table = &mut *TABLE.lock();
        for index in 0..table.states.len() {
            if table.states[index].strength == Some(strength) {
                visit(table.global(index));
            }
        }
    }

    /// As `for_each`, for those that may refer to the nursery. One that no longer does is left out from then on.
    pub fn for_each_young(strength: Strength, mut visit: impl FnMut(Global)) {
        let table = &mut *TABLE.lock();
        let mut young = std::mem::take(&mut table.young);
        young.retain(|&index| {
            let global = table.global(index);
            let state = &mut table.states[index];
            if state.strength == Some(strength) {
                visit(global);
            }
            state.is_listed = (1..OLD_SPACE).contains(&global.slot().load(Ordering::Relaxed));
            state.is_listed
        });
        table.young = young;
    }
}
