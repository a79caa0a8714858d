//! What happens when the VM fails or runs out of memory.

mod commands;
pub mod out_of_memory;
mod report;

pub use report::{install, report};
