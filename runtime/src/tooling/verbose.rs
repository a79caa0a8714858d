//! The logs on standard output that a running program can turn on and off.

use std::sync::OnceLock;

#[derive(Clone, Copy)]
pub enum Verbose {
    /// As `-verbose:gc`.
    Collections,
    /// As `-verbose:class`.
    Classes,
}

/// What writes the logs.
pub trait Switches: Send + Sync {
    fn is_on(&self, log: Verbose) -> bool;
    fn set(&self, log: Verbose, is_on: bool);
}

pub static SWITCHES: OnceLock<Box<dyn Switches>> = OnceLock::new();

impl Verbose {
    pub fn is_on(self) -> bool {
        SWITCHES.get().is_some_and(|switches| switches.is_on(self))
    }

    pub fn set(self, is_on: bool) {
        if let Some(switches) = SWITCHES.get() {
            switches.set(self, is_on);
        }
    }
}
