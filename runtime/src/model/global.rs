//! References outside the heap of which a program may ask for any number: JNI's global references, interned strings
//! and the like. Unlike a [`Root`](super::Root), one has no 32-bit address for code to name, and never changes its
//! object. So the young ones can be listed, and a nursery collection visits no others.

use super::layout::OLD_SPACE;
use super::words::Words;
use super::{Obj, RootWord, Strength};
use parking_lot::Mutex;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;

/// The address of a word that holds an object's address, or 0 once a collection has cleared a weak one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global(NonZeroUsize);

#[derive(Clone, Copy, Default)]
struct State {
    /// `None` for a free word.
    strength: Option<Strength>,
    /// Whether `Table::young` has it.
    is_listed: bool,
}

struct Table {
    words: Words,
    states: Vec<State>,
    free: Vec<usize>,
    /// The words that may refer to the nursery.
    young: Vec<usize>,
}

/// C code has a table of its own, so that a reference which it has deleted never comes to name one of the VM's. It gets
/// away with deleting one twice on `java`.
static OF_C: Mutex<Table> = Mutex::new(Table::new());
static OF_VM: Mutex<Table> = Mutex::new(Table::new());

impl Table {
    const fn new() -> Table {
        Table { words: Words::new(), states: Vec::new(), free: Vec::new(), young: Vec::new() }
    }

    fn global(&mut self, index: usize) -> Global {
        Global(NonZeroUsize::new(self.words.at(index) as usize).expect("a word has an address"))
    }

    fn in_use(&self, address: usize) -> Option<(usize, Strength)> {
        let index = self.words.index_of(address)?;
        Some((index, self.states.get(index)?.strength?))
    }

    fn add(&mut self, strength: Strength, object: Obj) -> Global {
        let index = self.free.pop().unwrap_or(self.states.len());
        if index == self.states.len() {
            self.states.push(State::default());
        }
        let state = &mut self.states[index];
        state.strength = Some(strength);
        if object.address() < OLD_SPACE && !state.is_listed {
            state.is_listed = true;
            self.young.push(index);
        }
        let global = self.global(index);
        global.word().set(Some(object));
        global
    }

    fn remove(&mut self, address: usize) {
        if let Some((index, _)) = self.in_use(address) {
            self.global(index).word().clear();
            self.states[index].strength = None;
            self.free.push(index);
        }
    }

    fn for_each(&mut self, strength: Strength, visit: &mut impl FnMut(Global)) {
        for index in 0..self.states.len() {
            if self.states[index].strength == Some(strength) {
                visit(self.global(index));
            }
        }
    }

    fn for_each_young(&mut self, strength: Strength, visit: &mut impl FnMut(Global)) {
        let mut young = std::mem::take(&mut self.young);
        young.retain(|&index| {
            let global = self.global(index);
            let state = &mut self.states[index];
            if state.strength == Some(strength) {
                visit(global);
            }
            state.is_listed = (1..OLD_SPACE).contains(&global.word().load(Ordering::Relaxed));
            state.is_listed
        });
        self.young = young;
    }
}

impl Global {
    pub fn new(strength: Strength, object: Obj) -> Global {
        OF_VM.lock().add(strength, object)
    }

    /// Frees one that `new` has made. The thread is running.
    pub fn free(self) {
        OF_VM.lock().remove(self.address().get());
    }

    pub fn new_for_c(strength: Strength, object: Obj) -> Global {
        OF_C.lock().add(strength, object)
    }

    /// The strength of C code's global at `address`, if that is one.
    pub fn strength_at(address: usize) -> Option<Strength> {
        OF_C.lock().in_use(address).map(|(_, strength)| strength)
    }

    /// Frees C code's global at `address`, if that is one. The thread is running.
    pub fn free_at(address: usize) {
        OF_C.lock().remove(address);
    }

    #[inline(always)]
    pub fn address(self) -> NonZeroUsize {
        self.0
    }

    #[inline(always)]
    pub fn word(self) -> RootWord {
        // SAFETY: the table never shrinks.
        unsafe { RootWord::at(self.0.get()) }
    }

    pub fn is_cleared(self) -> bool {
        self.word().load(Ordering::Relaxed) == 0
    }

    /// Visits the globals of this strength. `visit` must not make or free one.
    pub fn for_each(strength: Strength, mut visit: impl FnMut(Global)) {
        for table in [&OF_VM, &OF_C] {
            table.lock().for_each(strength, &mut visit);
        }
    }

    /// As `for_each`, for those that may refer to the nursery. One that no longer does is left out from then on.
    pub fn for_each_young(strength: Strength, mut visit: impl FnMut(Global)) {
        for table in [&OF_VM, &OF_C] {
            table.lock().for_each_young(strength, &mut visit);
        }
    }
}
