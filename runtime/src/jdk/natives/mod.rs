//! The native methods that the VM carries out itself. A method's code is found by its class and name; where JDKs
//! differ, by its descriptor too.

mod arrays;
mod binding;
mod class;
mod constant_pool;
mod continuation;
mod flags;
mod foreign;
mod index;
mod instrument;
mod invoke;
mod loading;
mod management;
mod memory;
mod reflect;
mod security;
mod stack;
pub mod system;
mod threads;

pub use arrays::try_copy as try_array_copy;
pub use index::find;
