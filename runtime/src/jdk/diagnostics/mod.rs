//! The diagnostic commands, as `jcmd` names them. A new one is a row of the `table`, and mostly one of the `actions`.

pub mod actions;
mod command;
mod table;

pub use command::{Needs, Outcome};
pub use table::parse;
