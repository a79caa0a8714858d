//! Bytecode verification (JVMS §4.10).
//!
//! One set of rules gives each instruction's effect on a frame of types. Type checking applies them once, against the
//! `StackMapTable`; type inference, for class files before version 50 and as the fallback that version 50 allows,
//! applies them until nothing changes. A class is only loaded to settle an assignment between two different names.
#![forbid(unsafe_code)]

mod checking;
mod inference;
mod members;
mod operands;
mod rules;
mod stack_map;
mod types;

use crate::classfile::{ClassFile, CodeAttribute, Member, mutf8, opcode};
use types::{Frame, Names};

/// The slots that verifying one method may copy or compare. The largest real methods need a thousandth of it.
const MAX_WORK: usize = 1 << 28;

/// What verification asks about other classes, by name, as the verified class's loader sees them.
pub trait Hierarchy {
    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable>;
    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> Result<bool, Unloadable>;
    /// The class's name, then its superclass's, and so on.
    fn ancestry(&mut self, name: &[u8]) -> Result<Vec<Vec<u8>>, Unloadable>;
    /// Whether `class` is a superclass of the verified one in which the member is found protected, declared in another
    /// run-time package.
    fn is_foreign_protected(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool;
}

/// The hierarchy has its own record of why.
pub struct Unloadable;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// The message of a `VerifyError`.
    Verify(String),
    /// The message of a `ClassFormatError`.
    Format(String),
    /// As `Format`, for a `StackMapTable` that cannot be read. It allows no fallback.
    StackMap(String),
    Unloadable,
}

impl From<Unloadable> for Refusal {
    fn from(_: Unloadable) -> Refusal {
        Refusal::Unloadable
    }
}

type Verdict<T = ()> = Result<T, Refusal>;

pub fn verify(class: &ClassFile, hierarchy: &mut dyn Hierarchy) -> Verdict {
    let mut names = Names::new(class.name);
    let mut all_methods = |infer: bool| {
        class.methods.iter().filter_map(|method| Some((method, method.code(&class.pool)?))).try_for_each(
            |(method, code)| {
                let (names, hierarchy, frame) = (&mut names, &mut *hierarchy, Frame::default());
                let mut verifier = Verifier {
                    class,
                    method,
                    code,
                    names,
                    hierarchy,
                    infer,
                    starts: Vec::new(),
                    frame,
                    at: 0,
                    work: 0,
                };
                verifier.find_instructions()?;
                if infer { verifier.infer() } else { verifier.check() }
            },
        )
    };
    match all_methods(class.major < 50) {
        Err(Refusal::Verify(_) | Refusal::Format(_)) if class.major == 50 => all_methods(true),
        verdict => verdict,
    }
}

struct Verifier<'a, 'v> {
    class: &'a ClassFile<'a>,
    method: &'a Member<'a>,
    code: CodeAttribute<'a>,
    names: &'v mut Names<'a>,
    hierarchy: &'v mut dyn Hierarchy,
    infer: bool,
    /// By offset: whether an instruction starts there.
    starts: Vec<bool>,
    frame: Frame,
    at: usize,
    work: usize,
}

impl Verifier<'_, '_> {
    #[cold]
    fn explain(&self, problem: &str, reason: &str) -> Refusal {
        let [class, name, descriptor] =
            [self.class.name, self.method.name, self.method.descriptor].map(mutf8::to_string);
        let instruction = self.code.bytecode.get(self.at).map_or("<invalid>", |&op| opcode::mnemonic(op));
        let place = format!("{class}.{name}{descriptor} @{}: {instruction}", self.at);
        Refusal::Verify(format!("{problem}\nException Details:\n  Location:\n    {place}\n  Reason:\n    {reason}\n"))
    }

    fn require(&self, holds: bool, problem: &str) -> Verdict {
        if holds { Ok(()) } else { Err(self.explain(problem, "Error exists in the bytecode")) }
    }

    fn spend(&mut self, slots: usize) -> Verdict {
        self.work += slots + 1;
        match self.work <= MAX_WORK {
            true => Ok(()),
            false => Err(self.explain("Method is too complex to verify", &format!("rjit's limit is {MAX_WORK} steps"))),
        }
    }

    fn is_instruction(&self, offset: usize) -> bool {
        self.starts.get(offset) == Some(&true)
    }
}
