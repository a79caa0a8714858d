//! Why a method stays interpreted, or a call stays a call.

use super::flow::Flow;
use crate::jit::vm::Body;
use rjit_runtime::code::Instr;

/// Why a method is not compiled.
#[derive(Clone, Copy)]
pub enum Refusal {
    Excluded,
    Redefined,
    UnstructuredLocking,
    FrameIsRead,
    IndefiniteRegister,
    RegisterChangesType,
    LoopEnteredSideways,
    NoMember,
    NoFunction,
}

impl Refusal {
    pub fn text(self) -> &'static str {
        match self {
            Refusal::Excluded => "a compile command excludes it",
            Refusal::Redefined => "it has been redefined, or a debugger waits in it",
            Refusal::UnstructuredLocking => "its locking is not provably structured",
            Refusal::FrameIsRead => "the security manager reads its frame",
            Refusal::IndefiniteRegister => "it reads a register of no definite type",
            Refusal::RegisterChangesType => "a register changes its type in a loop",
            Refusal::LoopEnteredSideways => "a loop is only entered sideways",
            Refusal::NoMember => "it links to no member",
            Refusal::NoFunction => "it links to no function",
        }
    }
}

/// Why a call is not inlined.
#[derive(Clone, Copy)]
pub enum NotInlined {
    Native,
    NeverRun,
    Forbidden,
    CallerAtLimit,
    Recursive,
    MakesException,
    TooDeep,
    BudgetSpent,
    RarelyCalled,
    LargeCode,
    NotHot,
    TooLarge,
    Uncompilable(Refusal),
}

impl NotInlined {
    pub fn text(self) -> &'static str {
        match self {
            NotInlined::Native => "native",
            NotInlined::NeverRun => "never run",
            NotInlined::Forbidden => "an annotation or a compile command forbids it",
            NotInlined::CallerAtLimit => "the caller is at its limit",
            NotInlined::Recursive => "recursive",
            NotInlined::MakesException => "it makes an exception",
            NotInlined::TooDeep => "too deep",
            NotInlined::BudgetSpent => "the caller's budget is spent",
            NotInlined::RarelyCalled => "rarely called here",
            NotInlined::LargeCode => "its own code is large",
            NotInlined::NotHot => "too large for a call that is not hot",
            NotInlined::TooLarge => "too large",
            NotInlined::Uncompilable(refusal) => refusal.text(),
        }
    }
}

/// What rules a method out both as the root and as a callee.
pub fn check_compilable(body: Body, flow: &Flow) -> Result<(), Refusal> {
    if flow.code.instrs.iter().any(|instr| matches!(instr, Instr::BeginLocking { .. })) {
        return Err(Refusal::UnstructuredLocking);
    }
    if body.method().stays_interpreted() {
        return Err(Refusal::FrameIsRead);
    }
    Ok(())
}
