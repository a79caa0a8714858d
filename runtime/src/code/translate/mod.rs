//! Translates bytecode to register code in one pass over its reachable parts.
//!
//! The operand stack exists only here (`stack`): an entry names a register or a constant, so loads, `dup` and `pop`
//! emit nothing. Where control flow joins, the entry at depth *n* lies in the *n*th temporary. Code is emitted in
//! *segments*, each running from a label to the first instruction that does not fall through, lowest bytecode index
//! first (`segments`). A subroutine is translated again for each `jsr` that calls it.
//!
//! The bytecode need not be verified: what is malformed gives an error, and what is ill-typed gives ill-typed code.

mod control;
mod debugging;
mod entry;
mod error;
mod instructions;
mod labels;
mod segments;
mod stack;
mod survey;
mod translator;

use super::instr::{Code, Instr, Reg};
use super::locking;
use crate::classfile::{ClassFile, CodeAttribute, Member, access};
use error::Result;
pub use error::TranslateError;
use survey::Survey;
pub use translator::Fidelity;
use translator::Translator;

/// Bounds the memory that liveness takes: instructions times registers.
const MAX_ANALYSIS_BITS: usize = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
enum Locking {
    /// Taken to be structured (JVMS §2.11.10).
    Trusted,
    /// The code checks on each way out that it has released what it locked.
    Checked,
}

pub fn translate(class: &ClassFile, method: &Member, fidelity: Fidelity) -> Result<Code> {
    let attribute = method.code(&class.pool).ok_or(TranslateError::NoCode)?;
    let survey = Survey::new(attribute.bytecode)?;
    let run = |locking| Translator::new(class, method, &attribute, &survey, fidelity)?.run(method, &attribute, locking);
    let code = run(Locking::Trusted)?;
    if !survey.uses_monitors || locking::is_structured(&code) {
        return Ok(code);
    }
    run(Locking::Checked)
}

impl Translator<'_> {
    fn run(mut self, method: &Member, attribute: &CodeAttribute, locking: Locking) -> Result<Code> {
        if method.name == b"<init>" && self.class.name == b"java/lang/Object" {
            self.emit(Instr::RegisterFinalizer { src: Reg(0) });
        }
        // A class initialiser's flags other than `static` mean nothing (JVMS §4.6).
        if method.access & access::SYNCHRONIZED != 0 && method.name != b"<clinit>" {
            self.lock_method(method)?;
        }
        if locking == Locking::Checked {
            self.begin_locking()?;
        }
        self.translate_segments()?;
        self.show_variables(attribute);
        self.code.locals = self.locals;
        self.code.registers = self.mentions.len() as u16;
        if self.code.instrs.len() * self.mentions.len() > MAX_ANALYSIS_BITS {
            return Err(TranslateError::TooManyRegisters);
        }
        Ok(self.code)
    }
}
