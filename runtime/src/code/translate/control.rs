//! Labels, segments, handlers, subroutines and the ways out of a method.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stack::{Entry, Value};
use super::{MAX_INSTRUCTIONS, Result, TranslateError, Translator};
use crate::classfile::opcode::{IRETURN, RETURN};
use crate::classfile::{BasicType, CodeAttribute, CpIndex, ExceptionHandler};
use crate::code::{BinaryOp, Conversion, Handler, Instr, Kind, Operand, Pc, Reg};

/// One call of a subroutine, by one chain of `jsr`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subroutine(u32);

struct SubroutineCall {
    caller: Option<Subroutine>,
    entry: usize,
    returns_to: usize,
    /// The locals that hold its return address.
    slots: SmallVec<[usize; 1]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Bytecode(u16, Option<Subroutine>),
    Handler(u16, Option<Subroutine>),
    /// Catches everything, to release the locks that the body left and then the method's own.
    Unwind,
    /// Catches everything, to release the method's own lock.
    Unlock,
}

struct Label {
    place: Place,
    stack: Vec<Entry>,
    pc: Option<Pc>,
}

/// Until translation ends, the targets in the code are indices into `labels`.
#[derive(Default)]
pub(super) struct Control {
    handlers: Vec<ExceptionHandler>,
    labels: Vec<Label>,
    places: FxHashMap<Place, Pc>,
    pending: BinaryHeap<Reverse<(u16, Pc)>>,
    calls: Vec<SubroutineCall>,
    calls_by_site: FxHashMap<(Option<Subroutine>, usize), Subroutine>,
    /// Where the open segment began.
    segment: usize,
    /// The hidden registers of a synchronized method, and of one whose locking is checked.
    lock: Option<Reg>,
    lock_count: Option<Reg>,
}

impl Control {
    pub fn new(attribute: &CodeAttribute) -> Control {
        Control { handlers: attribute.handlers().collect(), ..Control::default() }
    }

    pub fn note_return_address(&mut self, subroutine: Subroutine, slot: usize) {
        self.calls[subroutine.0 as usize].slots.push(slot);
    }

    /// The active subroutine calls, innermost first.
    fn chain(&self, innermost: Option<Subroutine>) -> impl Iterator<Item = &SubroutineCall> {
        let call = |subroutine: Subroutine| &self.calls[subroutine.0 as usize];
        std::iter::successors(innermost.map(call), move |inner| inner.caller.map(call))
    }

    fn label(&mut self, place: Place, stack: &[Entry]) -> Pc {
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

impl Translator<'_> {
    fn here(&self) -> Pc {
        Pc(self.code.instrs.len() as u32)
    }

    pub(super) fn lock_method(&mut self, is_static: bool) -> Result<()> {
        let src = if is_static || self.survey.stores_local_zero {
            let dst = self.new_register()?;
            self.emit(if is_static { Instr::OwnClass { dst } } else { Instr::Move { dst, src: Reg(0) } });
            dst
        } else {
            Reg(0)
        };
        self.emit(Instr::MonitorEnter { src });
        self.control.lock = Some(src);
        Ok(())
    }

    pub(super) fn begin_locking(&mut self) -> Result<()> {
        let dst = self.new_register()?;
        self.emit(Instr::BeginLocking { dst });
        self.control.lock_count = Some(dst);
        Ok(())
    }

    pub(super) fn translate_segments(&mut self) -> Result<()> {
        self.control.segment = self.code.instrs.len();
        self.translate_segment(true)?;
        while let Some(Reverse((_, label))) = self.control.pending.pop() {
            if self.control.labels[label.index()].pc.is_none() {
                self.translate_label(label)?;
            }
        }
        let labels = &self.control.labels;
        let resolve = |target: &mut Pc| *target = labels[target.index()].pc.unwrap_or(Pc(0));
        for instr in &mut self.code.instrs {
            if let Instr::If { target, .. } | Instr::Goto { target } = instr {
                resolve(target);
            }
        }
        for table in &mut self.code.switches {
            table.cases.iter_mut().for_each(|(_, target)| resolve(target));
            resolve(&mut table.default);
        }
        self.code.handlers.iter_mut().for_each(|handler| resolve(&mut handler.target));
        Ok(())
    }

    fn translate_label(&mut self, label: Pc) -> Result<()> {
        self.truncate(0);
        self.control.segment = self.code.instrs.len();
        self.control.labels[label.index()].pc = Some(self.here());
        match self.control.labels[label.index()].place {
            Place::Bytecode(bci, subroutine) => {
                for Entry { value, ty } in self.control.labels[label.index()].stack.clone() {
                    self.push(value, ty);
                }
                (self.next, self.subroutine) = (usize::from(bci), subroutine);
                self.translate_segment(false)
            }
            // Should the handler's code be reached in another way too, that gets its own copy.
            Place::Handler(bci, subroutine) => {
                (self.bci, self.next, self.subroutine) = (usize::from(bci), usize::from(bci), subroutine);
                if !self.survey.starts_instruction(self.bci) {
                    return Err(self.malformed("a handler that starts at no instruction"));
                }
                self.produce(0, BasicType::Reference, |dst| Instr::Catch { dst })?;
                self.translate_segment(true)
            }
            place @ (Place::Unwind | Place::Unlock) => {
                (self.bci, self.next) = (0, self.bytecode.len());
                self.produce(0, BasicType::Reference, |dst| Instr::Catch { dst })?;
                let [src] = self.operands()?;
                self.release_locks(place == Place::Unwind);
                self.emit(Instr::Throw { src });
                Ok(())
            }
        }
    }

    /// Translates from `self.next` on. `may_join` is false if its label has just been bound.
    fn translate_segment(&mut self, mut may_join: bool) -> Result<()> {
        loop {
            if self.next >= self.bytecode.len() {
                return Err(self.malformed("control falls off the end of the code"));
            }
            if self.code.instrs.len() + self.control.labels.len() + self.code.handlers.len() > MAX_INSTRUCTIONS {
                return Err(TranslateError::TooManyInstructions);
            }
            if may_join && self.survey.is_target(self.next) && !matches!(self.bytecode[self.next], IRETURN..=RETURN) {
                self.settle(0)?;
                let label = self.label(self.next)?;
                if self.control.labels[label.index()].pc.is_some() {
                    self.end_segment(Instr::Goto { target: label });
                    return Ok(());
                }
                self.control.labels[label.index()].pc = Some(self.here());
            }
            may_join = true;
            self.bci = self.next;
            if self.translate_instruction()?.is_break() {
                return Ok(());
            }
        }
    }

    /// The label of `bci`, for a jump with the present stack, which is settled.
    pub(super) fn label(&mut self, bci: usize) -> Result<Pc> {
        if !self.survey.starts_instruction(bci) {
            return Err(self.malformed("a jump to no instruction"));
        }
        let label = self.control.label(Place::Bytecode(bci as u16, self.subroutine), &self.stack);
        if self.control.labels[label.index()].stack != self.stack {
            return Err(self.malformed("operand stacks that differ where control joins"));
        }
        Ok(label)
    }

    pub(super) fn jump(&mut self, bci: usize, within: Option<Subroutine>) -> Result<()> {
        // A return is cheaper than a jump to it, and still knows how narrow its value is.
        if self.survey.starts_instruction(bci) && matches!(self.bytecode[bci], IRETURN..=RETURN) {
            return self.leave(bci);
        }
        self.settle(0)?;
        let own = std::mem::replace(&mut self.subroutine, within);
        let target = self.label(bci)?;
        self.subroutine = own;
        self.end_segment(Instr::Goto { target });
        Ok(())
    }

    pub(super) fn call_subroutine(&mut self, entry: usize) -> Result<()> {
        // Subroutines cannot recurse, so an active call of this one has been left by a jump or an exception.
        let abandoned = self.control.chain(self.subroutine).find(|call| call.entry == entry);
        let caller = abandoned.map_or(self.subroutine, |call| call.caller);
        let Control { calls, calls_by_site, .. } = &mut self.control;
        let subroutine = *calls_by_site.entry((caller, self.bci)).or_insert_with(|| {
            calls.push(SubroutineCall { caller, entry, returns_to: self.next, slots: SmallVec::new() });
            Subroutine(calls.len() as u32 - 1)
        });
        self.push(Value::ReturnAddress(subroutine), BasicType::Reference);
        self.jump(entry, Some(subroutine))
    }

    pub(super) fn return_from_subroutine(&mut self, slot: usize) -> Result<()> {
        let call = self.control.chain(self.subroutine).find(|call| call.slots.contains(&slot));
        let (bci, caller) = call
            .map(|call| (call.returns_to, call.caller))
            .ok_or_else(|| self.malformed("a ret without a return address"))?;
        self.jump(bci, caller)
    }

    pub(super) fn end_segment(&mut self, last: Instr) {
        self.emit(last);
        self.cover_segment();
    }

    /// Records the handlers of the open segment, whose bytecode indices ascend.
    fn cover_segment(&mut self) {
        let first = self.control.segment;
        for index in 0..self.control.handlers.len() {
            let handler = self.control.handlers[index];
            let position = |bci| first + self.code.bcis[first..].partition_point(|at| at.0 < bci);
            let (start, end) = (position(handler.start), position(handler.end));
            if start < end && self.code.instrs[start..end].iter().any(Instr::can_throw) {
                // A handler that also covers the `jsr` lies outside the subroutine.
                let covered = usize::from(handler.start)..usize::from(handler.end);
                let left =
                    self.control.chain(self.subroutine).take_while(|call| covered.contains(&(call.returns_to - 1)));
                let subroutine = left.last().map_or(self.subroutine, |call| call.caller);
                self.cover(start, end, Place::Handler(handler.handler, subroutine), handler.catch_type);
            }
        }
        if self.control.lock.or(self.control.lock_count).is_some()
            && self.code.instrs[first..].iter().any(Instr::can_throw)
        {
            self.cover(first, self.code.instrs.len(), Place::Unwind, None);
        }
    }

    fn cover(&mut self, start: usize, end: usize, place: Place, class: Option<CpIndex>) {
        let target = self.control.label(place, &[]);
        self.code.handlers.push(Handler { start: Pc(start as u32), end: Pc(end as u32), target, class });
    }

    fn release_locks(&mut self, checks_count: bool) {
        if let Some(src) = self.control.lock_count.filter(|_| checks_count) {
            self.emit(Instr::EndLocking { src });
            if self.control.lock.is_some() {
                self.cover(self.code.instrs.len() - 1, self.code.instrs.len(), Place::Unlock, None);
            }
        }
        if let Some(src) = self.control.lock {
            self.emit(Instr::MonitorExit { src });
        }
    }

    /// Translates the return instruction at `bci`.
    pub(super) fn leave(&mut self, bci: usize) -> Result<()> {
        self.cover_segment();
        (self.bci, self.next) = (bci, self.bytecode.len());
        let mut src = None;
        if self.bytecode[bci] != RETURN {
            self.narrow_result()?;
            src = Some(self.operands::<1>()?[0]);
        }
        self.release_locks(true);
        self.emit(Instr::Return { src });
        Ok(())
    }

    /// JVMS §6.5, `ireturn`.
    fn narrow_result(&mut self) -> Result<()> {
        let (conversion, range) = match self.result {
            BasicType::Boolean => (None, 0..=1),
            BasicType::Byte => (Some(Conversion::I2B), -128..=127),
            BasicType::Char => (Some(Conversion::I2C), 0..=65535),
            BasicType::Short => (Some(Conversion::I2S), -32768..=32767),
            _ => return Ok(()),
        };
        let entry = self.stack[self.base(1)?];
        if entry.ty == self.result || entry.immediate().is_some_and(|value| range.contains(&value)) {
            return Ok(());
        }
        let [src] = self.operands()?;
        self.produce(1, self.result, |dst| match conversion {
            Some(conversion) => Instr::Convert { conversion, dst, src },
            None => Instr::Binary { op: BinaryOp::And, kind: Kind::Int, dst, lhs: src, rhs: Operand::Imm(1) },
        })
    }
}
