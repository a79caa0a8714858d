//! Starts the VM for `--run-passes`.

use std::io::{self, Write};
use std::path::Path;

use rjit_runtime::thread::Thread;

use super::arguments::Arguments;
use super::invocation::{Environment, Persona};
use super::jdk::Jdk;
use super::launch;
use super::messages::warn;
use crate::jit::workbench;
use crate::tools::loaders;

/// Returns only to say why it could not start.
pub fn run(file: &Path, arguments: &Arguments, environment: Environment) -> String {
    let name = file.display().to_string();
    let start = || {
        let source = std::fs::read_to_string(file).map_err(|error| format!("Error: cannot read {name}: {error}"))?;
        let jdk = Jdk::find(arguments.cli.program.java_home.as_deref(), environment)?;
        let options = launch::options(arguments, &jdk, Persona::Rjit, environment)?;
        Ok(rjit_runtime::jdk::run_tool(options, move |t| match optimise(t, &source) {
            Ok(graph) => write!(io::stdout(), "{graph}").map_or(1, |()| 0),
            Err(fault) => {
                warn(&format!("{name}: {fault}"));
                1
            }
        }))
    };
    start().unwrap_or_else(|message| message)
}

fn optimise(t: &mut Thread, source: &str) -> Result<String, String> {
    let loader = loaders::application(t).map_err(|_| "the application's class loader cannot be made")?;
    workbench::run(t, loader, source)
}
