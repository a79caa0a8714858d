//! The Java Native Interface: the function tables, native libraries, and calls into C.

mod arrays;
mod boundary;
pub mod call;
pub mod general;
pub mod invocation;
pub mod library;
mod mangle;
mod members;
pub mod prefixes;
mod strings;
pub(crate) mod table;

pub(crate) use boundary::enter;
pub use boundary::{Env, JObject, Out, Text};
pub use call::{Marshal, call_wrapped};

use crate::thread::JNI_FUNCTIONS;
use std::sync::atomic::Ordering;
use table::Table;

/// Builds the table that threads registered from now on point to.
pub fn install() {
    let mut table = Table::new();
    general::fill(&mut table);
    members::fill(&mut table);
    strings::fill(&mut table);
    arrays::fill(&mut table);
    debug_assert!(table.is_filled_from(table::index!(GetVersion)));
    JNI_FUNCTIONS.store(table.publish(), Ordering::Relaxed);
}
