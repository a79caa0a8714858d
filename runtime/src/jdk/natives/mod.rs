//! The native methods that the VM carries out itself. `library` has each one's name and descriptor, and the files here
//! give those entries their code.

mod accessors;
mod array_copy;
mod arrays;
mod assertions;
mod binding;
mod callers;
mod class;
mod constant_pool;
mod continuation;
mod diverted;
mod foreign;
mod idle;
mod index;
mod invoke;
mod loading;
mod management;
mod memory;
mod modules;
mod perf;
mod references;
mod reflect;
mod refused;
mod security;
mod stack_walk;
pub mod system;
mod threads;
mod traces;
mod unsafe_objects;

pub use array_copy::try_copy as try_array_copy;
pub use index::{LinkFault, bind, find};
