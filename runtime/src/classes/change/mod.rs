//! What may happen to a class once it is in use.

pub mod redefine;
pub mod static_finals;
pub mod unload;
