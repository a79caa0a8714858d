//! Class files (JVMS chapter 4): parsing, format checks, descriptors and the opcode table.
//!
//! Everything borrows from the class's bytes. Names are modified UTF-8 and are never interned.
#![forbid(unsafe_code)]

mod types;

pub use types::*;
