//! The state of one translation. Each of the other files adds the steps of one kind.

use super::entry::{Entry, Subroutine};
use super::error::{Result, TranslateError};
use super::labels::Control;
use super::survey::Survey;
use crate::classfile::{BasicType, Bci, ClassFile, CodeAttribute, ConstantPool, Member, access, descriptor};
use crate::code::{Code, Instr, Kind, Pc, Reg};

pub(super) fn type_of(descriptor: &[u8]) -> BasicType {
    BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'V'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// Only the results are those of the bytecode.
    Plain,
    /// A debugger can stop at each bytecode, and finds the local variables there.
    Debuggable,
}

pub(super) struct Translator<'a> {
    pub fidelity: Fidelity,
    pub class: &'a ClassFile<'a>,
    pub pool: &'a ConstantPool<'a>,
    pub bytecode: &'a [u8],
    pub survey: &'a Survey,
    pub result: BasicType,
    pub code: Code,
    /// The bytecode being translated, and the one after it.
    pub bci: usize,
    pub next: usize,
    pub subroutine: Option<Subroutine>,
    pub stack: Vec<Entry>,
    /// For each register, how many stack entries name it.
    pub mentions: Vec<u32>,
    pub locals: Vec<Option<Reg>>,
    pub temporaries: Vec<Option<Reg>>,
    pub control: Control,
}

impl<'a> Translator<'a> {
    pub(super) fn new(
        class: &'a ClassFile<'a>,
        method: &Member,
        attribute: &CodeAttribute<'a>,
        survey: &'a Survey,
        fidelity: Fidelity,
    ) -> Result<Self> {
        let expected = attribute.bytecode.len() / 2 + 1;
        let mut this = Translator {
            fidelity,
            class,
            pool: &class.pool,
            bytecode: attribute.bytecode,
            survey,
            result: type_of(descriptor::result(method.descriptor)),
            code: Code { instrs: Vec::with_capacity(expected), bcis: Vec::with_capacity(expected), ..Code::default() },
            bci: 0,
            next: 0,
            subroutine: None,
            stack: Vec::with_capacity(8),
            mentions: Vec::with_capacity(16),
            locals: vec![None; usize::from(attribute.max_locals)],
            temporaries: Vec::with_capacity(8),
            control: Control::new(attribute),
        };
        let receiver = (method.access & access::STATIC == 0).then_some(Kind::Ref);
        let mut slot = 0;
        let parameters = descriptor::parameters(method.descriptor).map(|ty| Kind::of(type_of(ty)));
        for kind in receiver.into_iter().chain(parameters) {
            this.local(slot)?;
            this.code.arguments.push(kind);
            slot += 1 + usize::from(kind.is_wide());
        }
        Ok(this)
    }

    pub(super) fn new_register(&mut self) -> Result<Reg> {
        if self.mentions.len() == usize::from(u16::MAX) {
            return Err(TranslateError::TooManyRegisters);
        }
        self.mentions.push(0);
        Ok(Reg(self.mentions.len() as u16 - 1))
    }

    pub(super) fn local(&mut self, slot: usize) -> Result<Reg> {
        match self.locals.get(slot) {
            Some(&Some(register)) => Ok(register),
            Some(None) => {
                let register = self.new_register()?;
                self.locals[slot] = Some(register);
                Ok(register)
            }
            None => Err(self.malformed("a local variable beyond max_locals")),
        }
    }

    pub(super) fn here(&self) -> Pc {
        Pc(self.code.instrs.len() as u32)
    }

    pub(super) fn emit(&mut self, instr: Instr) {
        self.code.instrs.push(instr);
        self.code.bcis.push(Bci(self.bci as u16));
    }

    #[cold]
    pub(super) fn malformed(&self, problem: &'static str) -> TranslateError {
        TranslateError::Malformed { problem, at: Bci(self.bci as u16) }
    }
}
