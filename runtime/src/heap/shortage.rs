//! The `OutOfMemoryError`s that are about the heap or the metaspace.

use crate::library::errors;
use crate::thread::{Thread, Throw};

pub const HEAP_FULL: &str = "Java heap space";
pub const ARRAY_TOO_LONG: &str = "Requested array size exceeds VM limit";
pub const METASPACE_FULL: &str = "Metaspace";
pub const CLASS_SPACE_FULL: &str = "Compressed class space";

pub fn out_of_memory(t: &Thread, message: &str) -> Throw {
    t.throw(&errors::OUT_OF_MEMORY, message)
}
