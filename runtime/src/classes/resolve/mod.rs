//! Resolving symbolic references (JVMS §5.4.3).

mod classes;
pub mod foresee;
mod members;
pub mod nests;
mod outcome;

pub use classes::*;
pub use members::*;
pub use outcome::*;
