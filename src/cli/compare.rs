//! Builds the command lines that `rjit compare` times.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs, io};

use rjit_runtime::options::{Launch, Options};

use super::arguments::{self, Stop};
use super::definition::{Compare, Mode};
use super::invocation::{Environment, Persona};
use super::jdk::Jdk;
use super::launch;
use super::text::concat;
use crate::tools::compare::{self, Contender, Plan};

pub fn run(mut command: Compare, environment: Environment) -> Result<i32, Stop> {
    if let Some(home) = &command.java_home {
        command.program.insert(0, concat("--java-home=", home));
    }
    // Each run reads the option variables for itself, so java must not also get their options as arguments.
    let without_options = |name: &str| environment(name).filter(|_| !name.ends_with("_OPTIONS"));
    let arguments = arguments::parse(command.program.clone(), &without_options)?;
    let jdk = Jdk::find(arguments.cli.program.java_home.as_deref(), environment)?;
    let options = launch::options(&arguments, &jdk, Persona::Rjit, environment)?;
    if options.launch == Launch::Nothing {
        return Err("Error: compare needs a program to run".to_owned().into());
    }
    if arguments.cli.execution.mode == Mode::Interpreted {
        return Err("Error: -Xint leaves nothing to compare: compare runs the interpreter by itself".to_owned().into());
    }
    let agree = compare(&command, &options).map_err(|error| format!("Error: cannot compare: {error}"))?;
    Ok(if agree { 0 } else { 1 })
}

fn compare(command: &Compare, options: &Options) -> io::Result<bool> {
    let executable = env::current_exe()?;
    let rjit = |option: &str| Contender {
        executable: executable.clone(),
        arguments: [option.into()].into_iter().chain(command.program.iter().cloned()).collect(),
        is_rjit: true,
    };
    let scratch = tempfile::tempdir()?;
    compare::compare(&Plan {
        interpreter: rjit("--no-jit"),
        jit: rjit("--mode=tiered"),
        java: command.java.then(|| as_java(options, scratch.path())).transpose()?,
        warmup: command.warmup,
        runs: command.runs,
        json: command.json,
        bisect: command.bisect,
        ignored: command.ignore_lines.clone(),
    })
}

/// The same program as a command for the JDK's `java`, which needs a stray class file moved into its package.
fn as_java(options: &Options, scratch: &Path) -> io::Result<Contender> {
    let property = |key: &str| options.properties.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.clone());
    let mut class_path = property("java.class.path").unwrap_or_default();
    let program: Vec<OsString> = match &options.launch {
        Launch::Class(name) => {
            if let Some(file) = &options.main_class_file {
                let place = scratch.join(name.to_string_lossy().replace('.', "/") + ".class");
                fs::create_dir_all(place.parent().unwrap_or(scratch))?;
                fs::copy(file, place)?;
                class_path = concat(concat(scratch, ":"), class_path);
            }
            vec![name.clone()]
        }
        Launch::Jar(jar) => vec!["-jar".into(), jar.clone()],
        Launch::Module(module) => vec!["-m".into(), module.clone()],
        Launch::Source(_) => {
            property("jdk.internal.javac.source").map(|n| concat("--source=", n)).into_iter().collect()
        }
        Launch::Nothing | Launch::Hosted(_) => Vec::new(),
    };
    let arguments = [&options.input_arguments[..], &["-cp".into(), class_path], &program, &options.arguments].concat();
    Ok(Contender { executable: options.java_home.join("bin/java"), arguments, is_rjit: false })
}
