//! Bytecode verification (JVMS §4.10).
//!
//! One set of rules gives each instruction's effect on a frame of types. Type checking applies them once, against the
//! `StackMapTable`; type inference, for class files before version 50 and as the fallback that version 50 allows,
//! applies them until nothing changes. A class is only loaded to settle an assignment between two different names.
//!
//! A rule that is broken gives a [`Fault`], and only then does `report` make any text. Type checking applies the rules
//! in `java`'s order, so that the same fault is found first.
#![forbid(unsafe_code)]

mod checking;
mod fault;
mod frame;
mod inference;
mod members;
mod operands;
mod report;
mod reserved;
mod rules;
mod stack_map;
mod types;

use crate::classfile::{ClassFile, CodeAttribute, Member};
use fault::Fault;
use frame::Frame;
use types::Names;

pub use report::faulty_method;

/// The slots that verifying one method may copy or compare. The largest real methods need a thousandth of it.
const MAX_WORK: usize = 1 << 28;

/// What the hierarchy is asked about for a hidden class itself. No class file can spell it, and it is the same in every
/// run.
pub const HIDDEN_SELF: &[u8] = b".";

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

/// How a class file was made a class.
#[derive(Clone, Copy)]
pub enum Identity<'a> {
    /// Its loader knows it by the name in the file.
    Named,
    /// Only its `this_class` entry denotes it. Anywhere else, the name in the file is another class's.
    Hidden { name: &'a [u8] },
    /// From JDK 8's `Unsafe`. Its `invokespecial` is that of its host.
    Anonymous { host: &'a [u8] },
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub file: &'a ClassFile<'a>,
    pub identity: Identity<'a>,
    /// The release whose `java` words the refusal.
    pub jdk: u16,
}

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

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Checking,
    Inference,
}

pub fn verify(subject: Subject, hierarchy: &mut dyn Hierarchy) -> Verdict {
    let Subject { file: class, identity, jdk } = subject;
    let mut names = Names::new(if let Identity::Hidden { .. } = identity { HIDDEN_SELF } else { class.name });
    let mut all_methods = |mode: Mode| {
        for method in &class.methods {
            let Some(code) = method.code(&class.pool) else { continue };
            let mut verifier = Verifier {
                class,
                identity,
                jdk,
                method,
                code,
                names: &mut names,
                hierarchy: &mut *hierarchy,
                mode,
                starts: Vec::new(),
                frame: Frame::default(),
                at: 0,
                depth_before: 0,
                work: 0,
            };
            verifier.find_instructions()?;
            match mode {
                Mode::Checking => verifier.check()?,
                Mode::Inference => verifier.infer()?,
            }
        }
        Ok(())
    };
    match all_methods(if class.major < 50 { Mode::Inference } else { Mode::Checking }) {
        // The second attempt decides the error, but the first has more to say.
        Err(Refusal::Verify(message) | Refusal::Format(message)) if class.major == 50 => all_methods(Mode::Inference)
            .map_err(|refusal| match refusal {
                Refusal::Verify(_) => Refusal::Verify(message),
                Refusal::Format(_) => Refusal::Format(message),
                refusal => refusal,
            }),
        verdict => verdict,
    }
}

struct Verifier<'a, 'v> {
    class: &'a ClassFile<'a>,
    identity: Identity<'a>,
    jdk: u16,
    method: &'a Member<'a>,
    code: CodeAttribute<'a>,
    names: &'v mut Names<'a>,
    hierarchy: &'v mut dyn Hierarchy,
    mode: Mode,
    /// By offset: whether an instruction starts there.
    starts: Vec<bool>,
    frame: Frame,
    at: usize,
    /// The stack's depth before the instruction, to which a report restores it.
    depth_before: usize,
    work: usize,
}

impl Verifier<'_, '_> {
    fn infers(&self) -> bool {
        self.mode == Mode::Inference
    }

    #[inline]
    fn require(&self, holds: bool, fault: Fault) -> Verdict {
        if holds { Ok(()) } else { Err(self.refuse(fault)) }
    }

    fn spend(&mut self, slots: usize) -> Verdict {
        self.work += slots + 1;
        self.require(self.work <= MAX_WORK, Fault::TooComplex)
    }

    fn is_instruction(&self, offset: usize) -> bool {
        self.starts.get(offset) == Some(&true)
    }
}
