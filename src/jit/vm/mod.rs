//! The compiler's one view of the running VM.
//!
//! Building, the IR and the passes hold only the `handles` of this module. Whatever may differ between two moments or
//! two runs is a query of `Vm`, which notes its answer in the `premises` of saved code, and in the assumptions of
//! installed code if the answer can change. So no caller can forget either.
//!
//! Every class and object that a query gives stays alive until the compilation ends, and none is held by its address,
//! so the compiler can stop for a safepoint between any two queries.

mod constants;
mod handles;
mod linkage;
pub mod premises;
pub mod profiles;
mod queries;
mod speculation;
pub mod surveys;
pub mod symbols;

pub use constants::{Finality, Known};
pub use handles::*;
pub use linkage::{Dispatch, Receiver};
pub use queries::{Dependencies, Vm};
pub use speculation::{ExitReason, Speculation};
