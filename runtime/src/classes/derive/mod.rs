//! Making a run-time class (JVMS §5.3.3 and §5.3.5). Nothing here loads one: supertypes come as arguments.

pub mod arrays;
mod class;
mod draft;
pub mod format;
mod layout;
pub mod mirror;
mod request;
pub mod supertypes;
mod vtable;

pub use class::{Parsed, derive};
pub use request::{Generated, Hidden, Lifetime, Request};
