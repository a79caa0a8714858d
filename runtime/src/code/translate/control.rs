//! Jumps, subroutines, handlers and the ways out of a method.

use super::entry::{Subroutine, Value};
use super::error::Result;
use super::labels::{Control, Place, SubroutineCall};
use super::translator::Translator;
use crate::classfile::opcode::{IRETURN, RETURN};
use crate::classfile::{BasicType, CpIndex, Member, access};
use crate::code::{BinaryOp, Conversion, Handler, Instr, Kind, Mark, Operand, Pc, Reg};
use smallvec::SmallVec;

impl Translator<'_> {
    pub(super) fn lock_method(&mut self, method: &Member) -> Result<()> {
        let is_static = method.access & access::STATIC != 0;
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
        let is_return = self.survey.starts_instruction(bci) && matches!(self.bytecode[bci], IRETURN..=RETURN);
        if is_return && !self.is_debuggable() {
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

    /// Releases any locks that the body has left, if its locking is checked.
    pub(super) fn end_locking(&mut self) {
        if let Some(src) = self.control.lock_count {
            self.emit(Instr::EndLocking { src });
            if self.control.lock.is_some() {
                self.cover(self.code.instrs.len() - 1, self.code.instrs.len(), Place::Unlock, None);
            }
        }
    }

    pub(super) fn unlock_method(&mut self) {
        if let Some(src) = self.control.lock {
            self.emit(Instr::MonitorExit { src });
        }
    }

    /// Translates the return instruction at `bci`.
    pub(super) fn leave(&mut self, bci: usize) -> Result<()> {
        if self.is_debuggable() {
            let src = self.result_of(bci)?;
            self.mark(Mark::Exit(src));
        }
        self.cover_segment();
        self.bci = bci;
        self.next = self.bytecode.len();
        let src = self.result_of(bci)?;
        self.end_locking();
        self.unlock_method();
        self.emit(Instr::Return { src });
        Ok(())
    }

    fn result_of(&mut self, bci: usize) -> Result<Option<Reg>> {
        if self.bytecode[bci] == RETURN {
            return Ok(None);
        }
        self.narrow_result()?;
        Ok(Some(self.operands::<1>()?[0]))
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
