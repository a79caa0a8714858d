//! Starts the VM for `rjit verify`.

use crate::tools::text::Format;
use std::ffi::OsString;

use super::arguments;
use super::definition::Verify;
use super::invocation::{Environment, Persona};
use super::jdk::Jdk;
use super::launch;
use super::text::concat;
use crate::tools::verify::{self, Inputs};

/// Returns only to say why it could not check.
pub fn run(command: Verify, environment: Environment) -> String {
    let start = || {
        let jdk = Jdk::find(command.java_home.as_deref(), environment)?;
        let scratch = tempfile::tempdir().map_err(|error| format!("Error: cannot make a temporary folder: {error}"))?;
        let inputs = Inputs::open(&command.paths, scratch.path(), jdk.library);
        let class_path = std::env::join_paths(inputs.places.iter().map(|place| &place.path));
        let class_path = class_path.map_err(|_| "Error: a class path cannot hold a name with a colon")?;
        let mut words: Vec<OsString> = vec![concat("--class-path=", class_path)];
        if command.enable_preview {
            words.push("--enable-preview".into());
        }
        let arguments = arguments::parse(words, &|_| None).map_err(|_| "Error: the paths make no class path")?;
        let options = launch::options(&arguments, &jdk, Persona::Rjit, environment)?;
        let format = if command.json { Format::Json } else { Format::Text };
        crate::jit::install(Default::default());
        Ok(rjit_runtime::jdk::run_tool(options, move |t| {
            let status = verify::run(t, inputs, format);
            // The process ends without running destructors.
            drop(scratch);
            status
        }))
    };
    start().unwrap_or_else(|message| message)
}
