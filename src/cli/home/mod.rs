//! A JDK folder of rjit's own, which `java.home` names so that child VMs and the JDK's tools stay on rjit.
//!
//! `place` chooses the folder, `upkeep` keeps it current, `mirror` fills it, and `record` says what it was made from.

mod command;
mod mirror;
mod place;
pub mod record;
mod upkeep;

pub use command::run;
pub use place::for_program;
