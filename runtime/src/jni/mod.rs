//! The Java Native Interface: the function tables, native libraries, and calls into C.

mod arrays;
mod boundary;
pub mod call;
pub mod general;
pub mod invocation;
pub mod library;
mod mangle;
mod members;
mod strings;
mod table;

pub(crate) use boundary::enter;
pub use boundary::{Env, JObject, Text};

use crate::thread::JNI_FUNCTIONS;
use std::sync::atomic::Ordering;
use table::Table;

/// Builds the table that threads registered from now on point to.
pub fn install() {
    let mut table = Box::new(Table([0; _]));
    general::fill(&mut table);
    members::fill(&mut table);
    strings::fill(&mut table);
    arrays::fill(&mut table);
    debug_assert!(table.0[4..].iter().all(|&function| function != 0));
    JNI_FUNCTIONS.store(Box::leak(table).0.as_ptr() as usize, Ordering::Relaxed);
}
