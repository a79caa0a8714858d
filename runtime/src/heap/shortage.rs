//! The `OutOfMemoryError`s that are about the heap or the metaspace.

use crate::library::errors;
use crate::thread::{Thread, Throw};
use std::sync::OnceLock;

pub const HEAP_FULL: &str = "Java heap space";
pub const ARRAY_TOO_LONG: &str = "Requested array size exceeds VM limit";
pub const METASPACE_FULL: &str = "Metaspace";
pub const CLASS_SPACE_FULL: &str = "Compressed class space";

/// For a tool that looks at the heap before the error is made. It gets the message.
pub static ON_SHORTAGE: OnceLock<fn(&mut Thread, &str)> = OnceLock::new();

pub fn out_of_memory(t: &Thread, message: &str) -> Throw {
    t.throw(&errors::OUT_OF_MEMORY, message)
}
