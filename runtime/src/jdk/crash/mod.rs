//! What happens when the VM fails or runs out of memory.

pub mod commands;
pub mod out_of_memory;
mod report;

pub use report::{install, is_crashing, report};
