//! What the process was started with, besides its arguments.

use std::ffi::OsString;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// Under the name `java` there are no subcommands, and a class is never named by its path.
#[derive(Clone, Copy, PartialEq)]
pub enum Persona {
    Rjit,
    Java,
    /// Loaded as `libjvm.so`, by a host that runs the program itself.
    Library,
}
