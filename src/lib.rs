//! A launcher, a compiler and tools around the runtime. Internal: it promises no Rust API.

mod cli;
mod jit;
mod tools;

pub use cli::main;
