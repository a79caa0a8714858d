//! Register code: the one translation of bytecode that the interpreter runs and the compiler reads.
#![forbid(unsafe_code)]

mod instr;

pub use instr::*;
