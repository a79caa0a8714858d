//! The order in which bytecode is translated: a segment at a time, each from a label.

use super::entry::Entry;
use super::error::{MAX_INSTRUCTIONS, Result, TranslateError};
use super::labels::Place;
use super::translator::Translator;
use crate::classfile::BasicType;
use crate::classfile::opcode::{IRETURN, RETURN};
use crate::code::{Instr, Mark, Pc};
use std::cmp::Reverse;

/// How control comes to a bytecode instruction.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// From the code before it, which must join any jumps that lead there.
    FallThrough,
    /// Its label has just been bound.
    AtLabel,
}

impl Translator<'_> {
    pub(super) fn translate_segments(&mut self) -> Result<()> {
        self.control.segment = self.code.instrs.len();
        self.mark(Mark::Entry);
        self.translate_segment(Arrival::FallThrough)?;
        while let Some(Reverse((_, label))) = self.control.pending.pop() {
            if self.control.labels[label.index()].pc.is_none() {
                self.translate_label(label)?;
            }
        }
        self.resolve_labels();
        Ok(())
    }

    /// Replaces each label in the code with the instruction that it was bound to.
    fn resolve_labels(&mut self) {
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
                self.next = usize::from(bci);
                self.subroutine = subroutine;
                self.translate_segment(Arrival::AtLabel)
            }
            // Should the handler's code be reached in another way too, that gets its own copy.
            Place::Handler(bci, subroutine) => {
                self.bci = usize::from(bci);
                self.next = self.bci;
                self.subroutine = subroutine;
                if !self.survey.starts_instruction(self.bci) {
                    return Err(self.malformed("a handler that starts at no instruction"));
                }
                self.produce(0, BasicType::Reference, |dst| Instr::Catch { dst })?;
                self.translate_segment(Arrival::FallThrough)
            }
            place @ (Place::Unwind | Place::Unlock) => {
                self.bci = 0;
                self.next = self.bytecode.len();
                self.produce(0, BasicType::Reference, |dst| Instr::Catch { dst })?;
                let [src] = self.operands()?;
                if place == Place::Unwind {
                    self.end_locking();
                }
                self.unlock_method();
                self.emit(Instr::Throw { src });
                Ok(())
            }
        }
    }

    /// Translates from `self.next` on.
    fn translate_segment(&mut self, mut arrival: Arrival) -> Result<()> {
        loop {
            if self.next >= self.bytecode.len() {
                return Err(self.malformed("control falls off the end of the code"));
            }
            if self.code.instrs.len() + self.control.labels.len() + self.code.handlers.len() > MAX_INSTRUCTIONS {
                return Err(TranslateError::TooManyInstructions);
            }
            if arrival == Arrival::FallThrough
                && self.survey.is_target(self.next)
                && !matches!(self.bytecode[self.next], IRETURN..=RETURN)
            {
                self.settle(0)?;
                let label = self.label(self.next)?;
                if self.control.labels[label.index()].pc.is_some() {
                    self.end_segment(Instr::Goto { target: label });
                    return Ok(());
                }
                self.control.labels[label.index()].pc = Some(self.here());
            }
            arrival = Arrival::FallThrough;
            self.bci = self.next;
            self.mark(Mark::Bytecode);
            if self.translate_instruction()?.is_break() {
                return Ok(());
            }
        }
    }
}
