//! The platform's C convention, for signatures that are known only at run time.

mod call;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod cpu;
mod handler;
mod registers;
pub mod thunk;

pub use call::Call;
pub use cpu::*;
pub use registers::Registers;
