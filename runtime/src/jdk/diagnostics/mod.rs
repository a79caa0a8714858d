//! The diagnostic commands, as `jcmd` names them. A new one is a row of the `table`, and mostly one of the `actions`.

pub mod actions;
mod command;
pub mod dumps;
pub mod jmx;
mod table;

pub use command::{Access, Command, Kind, Needs, Outcome, Parameter};
pub use table::{commands, find, parse};
