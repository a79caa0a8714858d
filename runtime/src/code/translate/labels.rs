//! The places that control can reach, and the subroutine calls that lead there.

use super::entry::{Entry, Subroutine};
use crate::classfile::{CodeAttribute, ExceptionHandler};
use crate::code::{Pc, Reg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) struct SubroutineCall {
    pub caller: Option<Subroutine>,
    pub entry: usize,
    pub returns_to: usize,
    /// The locals that hold its return address.
    pub slots: SmallVec<[usize; 1]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Bytecode(u16, Option<Subroutine>),
    Handler(u16, Option<Subroutine>),
    /// Catches everything, to release the locks that the body left and then the method's own.
    Unwind,
    /// Catches everything, to release the method's own lock.
    Unlock,
}

pub(super) struct Label {
    pub place: Place,
    pub stack: Vec<Entry>,
    pub pc: Option<Pc>,
}

/// Until translation ends, the targets in the code are indices into `labels`.
#[derive(Default)]
pub(super) struct Control {
    pub handlers: Vec<ExceptionHandler>,
    pub labels: Vec<Label>,
    places: FxHashMap<Place, Pc>,
    pub pending: BinaryHeap<Reverse<(u16, Pc)>>,
    pub calls: Vec<SubroutineCall>,
    pub calls_by_site: FxHashMap<(Option<Subroutine>, usize), Subroutine>,
    /// Where the open segment began.
    pub segment: usize,
    /// The hidden registers of a synchronized method, and of one whose locking is checked.
    pub lock: Option<Reg>,
    pub lock_count: Option<Reg>,
}

impl Control {
    pub fn new(attribute: &CodeAttribute) -> Control {
        Control { handlers: attribute.handlers().collect(), ..Control::default() }
    }

    pub fn note_return_address(&mut self, subroutine: Subroutine, slot: usize) {
        self.calls[subroutine.0 as usize].slots.push(slot);
    }

    /// The active subroutine calls, innermost first.
    pub fn chain(&self, innermost: Option<Subroutine>) -> impl Iterator<Item = &SubroutineCall> {
        let call = |subroutine: Subroutine| &self.calls[subroutine.0 as usize];
        std::iter::successors(innermost.map(call), move |inner| inner.caller.map(call))
    }

    pub fn label(&mut self, place: Place, stack: &[Entry]) -> Pc {
        *self.places.entry(place).or_insert_with(|| {
            let label = Pc(self.labels.len() as u32);
            self.labels.push(Label { place, stack: stack.to_vec(), pc: None });
            let order = match place {
                Place::Bytecode(bci, _) | Place::Handler(bci, _) => bci,
                Place::Unwind | Place::Unlock => u16::MAX,
            };
            self.pending.push(Reverse((order, label)));
            label
        })
    }
}
