//! References outside the heap of which a program may ask for any number: JNI's global references, interned strings
//! and the like. Unlike a [`Root`](super::Root), one has no 32-bit address for code to name, and never changes its
//! object. So the new ones can be listed, and a nursery collection visits no others.

use super::words::Words;
use super::{Obj, RootWord, Strength};
use parking_lot::Mutex;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::Ordering;

/// The address of a word that holds an object's address, or 0 once a collection has cleared a weak one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global(NonZeroUsize);

#[derive(Clone, Copy, Default)]
struct State {
    /// `None` for a free word.
    strength: Option<Strength>,
    /// Whether `Table::listed` has it.
    is_listed: bool,
}

struct Table {
    words: Words,
    states: Vec<State>,
    free: Vec<usize>,
    /// The words that the next nursery collection must see.
    listed: Vec<usize>,
}

/// C code has a table of its own, so that a reference which it has deleted never comes to name one of the VM's. It gets
/// away with deleting one twice on `java`.
static OF_C: Mutex<Table> = Mutex::new(Table::new());
static OF_VM: Mutex<Table> = Mutex::new(Table::new());

impl Table {
    const fn new() -> Table {
        Table { words: Words::new(), states: Vec::new(), free: Vec::new(), listed: Vec::new() }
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
        if !state.is_listed {
            state.is_listed = true;
            self.listed.push(index);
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

    fn visit_part(&mut self, positions: &Range<usize>, visit: &mut impl FnMut(RootWord, Strength)) -> bool {
        for index in positions.start..positions.end.min(self.states.len()) {
            if let Some(strength) = self.states[index].strength {
                visit(self.global(index).word(), strength);
            }
        }
        positions.end < self.states.len()
    }

    fn retain_listed(&mut self, strength: Strength, keep: &mut impl FnMut(RootWord) -> bool) {
        let mut listed = std::mem::take(&mut self.listed);
        listed.retain(|&index| {
            let word = self.global(index).word();
            let state = &mut self.states[index];
            state.is_listed = state.strength.is_some_and(|own| own != strength || keep(word));
            state.is_listed
        });
        self.listed = listed;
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

    /// As [`Root::visit_part`](super::Root::visit_part).
    pub fn visit_part(positions: Range<usize>, mut visit: impl FnMut(RootWord, Strength)) -> bool {
        let mut goes_on = false;
        for table in [&OF_VM, &OF_C] {
            goes_on |= table.lock().visit_part(&positions, &mut visit);
        }
        goes_on
    }

    /// Visits the globals of this strength that are new, or that `keep` kept last time. It must not make or free one.
    pub fn retain_listed(strength: Strength, mut keep: impl FnMut(RootWord) -> bool) {
        for table in [&OF_VM, &OF_C] {
            table.lock().retain_listed(strength, &mut keep);
        }
    }
}
