//! Register code: the one translation of bytecode that the interpreter runs and the compiler reads.
#![forbid(unsafe_code)]

mod analysis;
mod display;
mod flow;
mod instr;
mod locking;
mod math;
mod reference_maps;
mod translate;

pub use analysis::Analysis;
pub use instr::*;
pub use math::{MathFunction, MathRoutine};
pub use reference_maps::{ReferenceMaps, Stage};
pub use translate::{Fidelity, TranslateError, translate};
