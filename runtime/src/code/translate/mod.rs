//! Translates bytecode to register code in one pass over its reachable parts.
//!
//! The operand stack exists only here (`stack`): an entry names a register or a constant, so loads, `dup` and `pop`
//! emit nothing. Where control flow joins, the entry at depth *n* lies in the *n*th temporary. Code is emitted in
//! *segments*, each running from a label to the first instruction that does not fall through, lowest bytecode index
//! first (`control`). A subroutine is translated again for each `jsr` that calls it.
//!
//! The bytecode need not be verified: what is malformed gives an error, and what is ill-typed gives ill-typed code.

mod control;
mod instructions;
mod scan;
mod stack;

use std::fmt;

use self::control::{Control, Subroutine};
use self::stack::Entry;
use super::{Code, Instr, Kind, Reg, locking};
use crate::classfile::{BasicType, Bci, ClassFile, CodeAttribute, ConstantPool, Member, access, descriptor};

/// Only cloned subroutines can reach this many instructions.
const MAX_INSTRUCTIONS: usize = 1 << 18;
/// Bounds the memory that liveness takes: instructions times registers.
const MAX_ANALYSIS_BITS: usize = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TranslateError {
    NoCode,
    Malformed { problem: &'static str, at: Bci },
    TooManyInstructions,
    TooManyRegisters,
}

impl fmt::Display for TranslateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCode => write!(f, "the method has no code"),
            Self::Malformed { problem, at } => write!(f, "{problem} at bytecode index {}", at.0),
            Self::TooManyInstructions => {
                write!(f, "the method has more than {MAX_INSTRUCTIONS} instructions once its subroutines are expanded")
            }
            Self::TooManyRegisters => write!(f, "the method uses too many locals and stack slots for its length"),
        }
    }
}

impl std::error::Error for TranslateError {}

type Result<T, E = TranslateError> = std::result::Result<T, E>;

pub fn translate(class: &ClassFile, method: &Member) -> Result<Code> {
    let attribute = method.code(&class.pool).ok_or(TranslateError::NoCode)?;
    let survey = scan::Survey::new(attribute.bytecode)?;
    let code = Translator::new(class, method, &attribute, &survey)?.run(class, method, false)?;
    if !survey.uses_monitors || locking::is_structured(&code) {
        return Ok(code);
    }
    Translator::new(class, method, &attribute, &survey)?.run(class, method, true)
}

fn type_of(descriptor: &[u8]) -> BasicType {
    BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'V'))
}

struct Translator<'a> {
    class: &'a ClassFile<'a>,
    pool: &'a ConstantPool<'a>,
    bytecode: &'a [u8],
    survey: &'a scan::Survey,
    result: BasicType,
    code: Code,
    /// The bytecode being translated, and the one after it.
    bci: usize,
    next: usize,
    subroutine: Option<Subroutine>,
    stack: Vec<Entry>,
    /// For each register, how many stack entries name it.
    mentions: Vec<u32>,
    locals: Vec<Option<Reg>>,
    temporaries: Vec<Option<Reg>>,
    control: Control,
}

impl<'a> Translator<'a> {
    fn new(
        class: &'a ClassFile<'a>,
        method: &Member,
        attribute: &CodeAttribute<'a>,
        survey: &'a scan::Survey,
    ) -> Result<Self> {
        let expected = attribute.bytecode.len() / 2 + 1;
        let mut this = Translator {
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
        for kind in
            receiver.into_iter().chain(descriptor::parameters(method.descriptor).map(|ty| Kind::of(type_of(ty))))
        {
            this.local(slot)?;
            this.code.arguments.push(kind);
            slot += 1 + usize::from(kind.is_wide());
        }
        Ok(this)
    }

    fn run(mut self, class: &ClassFile, method: &Member, checks_locking: bool) -> Result<Code> {
        if method.name == b"<init>" && class.name == b"java/lang/Object" {
            self.emit(Instr::RegisterFinalizer { src: Reg(0) });
        }
        // A class initialiser's flags other than `static` mean nothing (JVMS §4.6).
        if method.access & access::SYNCHRONIZED != 0 && method.name != b"<clinit>" {
            self.lock_method(method.access & access::STATIC != 0)?;
        }
        if checks_locking {
            self.begin_locking()?;
        }
        self.translate_segments()?;
        self.code.registers = self.mentions.len() as u16;
        if self.code.instrs.len() * self.mentions.len() > MAX_ANALYSIS_BITS {
            return Err(TranslateError::TooManyRegisters);
        }
        Ok(self.code)
    }

    fn emit(&mut self, instr: Instr) {
        self.code.instrs.push(instr);
        self.code.bcis.push(Bci(self.bci as u16));
    }

    #[cold]
    fn malformed(&self, problem: &'static str) -> TranslateError {
        TranslateError::Malformed { problem, at: Bci(self.bci as u16) }
    }
}
