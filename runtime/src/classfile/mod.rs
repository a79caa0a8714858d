//! Class files (JVMS chapter 4): parsing, format checks, descriptors and the opcode table.
//!
//! Everything borrows from the class's bytes. Names are modified UTF-8 and are never interned.
//! [`parse`] checks the whole file once and keeps only offsets; attributes are decoded on demand.
#![forbid(unsafe_code)]

pub mod access;
mod annotations;
mod attributes;
mod class;
mod code;
mod comparison;
pub mod descriptor;
pub(crate) mod instruction;
mod moving;
pub mod mutf8;
mod null_pointer;
pub mod opcode;
mod parser;
mod pool;
pub(crate) mod reader;
mod syntax;
mod table;
mod types;
pub mod writer;

pub use annotations::Annotations;
pub use attributes::*;
pub use class::*;
pub use code::*;
pub use moving::Destination;
pub use null_pointer::null_pointer_message;
pub use parser::{FormatError, FormatErrorKind, ParseOptions, parse};
pub use pool::*;
pub use table::Table;
pub use types::*;
