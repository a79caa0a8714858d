//! The VM's own use of the class library: calling its methods and making its objects, by the entries of `library`.

pub mod boxing;
mod calls;

pub use crate::classes::select::call_virtual;
pub use calls::*;
