//! Starts the VM for `rjit verify`.

use crate::tools::text::Format;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::arguments;
use super::definition::Verify;
use super::invocation::{Environment, Persona};
use super::jdk::Jdk;
use super::launch;
use super::text::concat;
use crate::tools::verify::{self, Baseline, Inputs, Purpose, Role};

/// Clap has no options of several letters after one dash.
pub fn respell(word: OsString) -> OsString {
    if word == "-cp" || word == "-classpath" { "--class-path".into() } else { word }
}

fn entries(class_path: &OsStr) -> Vec<PathBuf> {
    if Path::new(class_path).exists() {
        return vec![class_path.into()];
    }
    let or_here = |entry: PathBuf| if entry.as_os_str().is_empty() { ".".into() } else { entry };
    std::env::split_paths(&launch::expand_wildcards(class_path)).map(or_here).collect()
}

/// A chosen path keeps its place on the class path, and comes before that if it has none.
fn class_path_of(command: &Verify) -> Vec<(PathBuf, Role)> {
    let chosen: Vec<PathBuf> = command.paths.iter().flat_map(|path| entries(path)).collect();
    let class_path = command.class_path.as_deref().map(entries).unwrap_or_default();
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let [real_chosen, real_listed] = [&chosen, &class_path].map(|paths| paths.iter().map(real).collect::<Vec<_>>());
    let first = chosen.iter().filter(|path| !real_listed.contains(&real(path)));
    let role =
        |path| if chosen.is_empty() || real_chosen.contains(&real(path)) { Role::Checked } else { Role::Supplier };
    first.chain(&class_path).map(|path| (path.clone(), role(path))).collect()
}

/// Returns only to say why it could not check.
pub fn run(command: Verify, environment: Environment) -> String {
    let start = || {
        let purpose = if command.update_baseline { Purpose::Update } else { Purpose::Check };
        let baseline = command.baseline.as_deref().map(|path| Baseline::open(path, purpose)).transpose()?;
        let jdk = Jdk::find(command.java_home.as_deref(), environment)?;
        let scratch = tempfile::tempdir().map_err(|error| format!("Error: cannot make a temporary folder: {error}"))?;
        let inputs = Inputs::open(&class_path_of(&command), scratch.path(), jdk.library);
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
            let status = verify::run(t, inputs, baseline, format);
            // The process ends without running destructors.
            drop(scratch);
            status
        }))
    };
    start().unwrap_or_else(|message| message)
}
