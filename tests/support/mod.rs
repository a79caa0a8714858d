//! What the tests and the benchmarks share: JDKs, Java programs, and measured runs.

pub mod case;
pub mod jdk;
pub mod process;
pub mod project;

use std::env;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The command that starts rjit, behind the words of `RJIT_RUNNER` if that is set.
pub fn rjit() -> Vec<String> {
    let runner = shlex::split(&env::var("RJIT_RUNNER").unwrap_or_default()).expect("RJIT_RUNNER has an open quote");
    runner.into_iter().chain([env::var("RJIT_EXECUTABLE").unwrap_or(env!("CARGO_BIN_EXE_rjit").into())]).collect()
}
