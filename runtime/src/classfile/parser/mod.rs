//! Parsing, and the format checks of JVMS 4.8.
//!
//! One pass reads the file from start to end. A file with several faults must give the error that `java` gives,
//! so the order of the checks matters. A trusted class is only walked: the accessors tolerate any fault in it.

mod attributes;
mod class;
mod class_attributes;
mod code_attribute;
mod constants;
mod error;
mod flags;
mod members;
mod names;
mod state;
mod version;

use super::ClassFile;
pub use error::{FormatError, FormatErrorKind};
pub use state::ParseOptions;
use state::Parser;

/// Parses a class file and checks its format.
pub fn parse<'a>(bytes: &'a [u8], options: &ParseOptions) -> Result<ClassFile<'a>, FormatError> {
    let mut parser = Parser::new(bytes, options);
    parser.class().map_err(|error| FormatError {
        names: parser.own_name.iter().chain(&parser.interfaces).map(|name| name.to_vec()).collect(),
        ..*error
    })
}
