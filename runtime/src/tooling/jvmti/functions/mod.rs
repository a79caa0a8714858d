//! JVMTI's functions, a file for each subject.

mod breakpoints;
mod classes;
mod events;
mod groups;
mod heap;
mod legacy_heap;
mod locals;
mod members;
mod modules;
mod monitors;
mod orders;
mod raw_monitors;
mod stacks;
mod suspension;
mod system;
mod table;
mod threads;
mod walk;

pub use table::table;
