//! The command: java's launcher, and rjit's own options and subcommands.

mod arguments;
mod cache;
mod class_file;
mod compare;
mod compile_commands;
mod compiler;
mod definition;
mod embedding;
mod flags;
mod home;
mod invocation;
mod jdk;
mod launch;
mod messages;
mod passes;
mod resources;
mod spelling;
mod text;
mod verify;
mod version_class;
mod words;

use crate::tools::explain::Audience;
use compile_commands::Commands;
use compiler::jit_options;
use invocation::{Environment, Persona};
use messages::{vm_not_created, warn};
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use rjit_runtime::options::{Launch, Options, Query};

use crate::{jit, tools};
use arguments::{Arguments, Stop};
use definition::{Cli, Stream, Tool};
use jdk::{Jdk, VersionStyle};

/// Runs the process's command line, and returns its exit status.
pub fn main() -> i32 {
    let mut words = env::args_os();
    let is_java = words.next().is_some_and(|name| Path::new(&name).ends_with("java"));
    let persona = if is_java { Persona::Java } else { Persona::Rjit };
    let words: Vec<_> = words.collect();
    let environment = |name: &str| env::var_os(name);
    let names_tool = words.first().is_some_and(|first| Tool::has_subcommand(&first.to_string_lossy()));
    let result =
        if persona == Persona::Rjit && names_tool { run_tool(&environment) } else { run(words, persona, &environment) };
    result.unwrap_or_else(|stop| match stop {
        Stop::Help => Cli::command().print_help().map_or(1, |()| 0),
        Stop::Refused(message) => {
            warn(&message);
            1
        }
    })
}

fn run_tool(environment: Environment) -> Result<i32, Stop> {
    let is_verify = env::args_os().nth(1).is_some_and(|tool| tool == "verify");
    let words = env::args_os().map(|word| if is_verify { verify::respell(word) } else { word });
    match Cli::parse_from(words).tool.expect("the first argument is a subcommand") {
        Tool::Compare(command) => compare::run(command, environment),
        Tool::Cache(command) => cache::run(command, environment).map_err(Stop::Refused),
        Tool::Home(command) => home::run(command, environment).map_err(Stop::Refused),
        Tool::Verify(command) => {
            warn(&verify::run(command, environment));
            Ok(tools::verify::COULD_NOT_CHECK)
        }
    }
}

fn run(words: Vec<OsString>, persona: Persona, environment: Environment) -> Result<i32, Stop> {
    let scanned = arguments::scan(words, environment)?;
    // The help, and the refusal of an option, need no JDK.
    let jdk = Jdk::find(scanned.java_home(), environment);
    let arguments = scanned.finish(&jdk.as_ref().map(Jdk::built_in_options).unwrap_or_default())?;
    let cli = &arguments.cli;
    if let Some(file) = &cli.execution.run_passes {
        return Err(passes::run(file, &arguments, environment).into());
    }
    let lacks_program = cli.main.is_none() && !launch::only_asks(cli);
    let jdk =
        jdk.map_err(|error| if lacks_program && cli.show_settings.is_none() { no_program(cli) } else { error })?;
    let mut options = launch::options(&arguments, &jdk, persona, environment)?;
    tools::log::start(&cli.log, arguments.flags.for_gc_log(cli), jdk.library)
        .map_err(|fault| vm_not_created(&fault))?;
    flags::report::print(&arguments.flags, &options);
    let commands = compile_commands::gather(&arguments.flags, &options);
    print_version(cli, &jdk);
    if lacks_program {
        if options.queries.is_empty() {
            return Err(no_program(cli).into());
        }
        options.queries.push(Query::Usage(no_program(cli) + "\n"));
    }
    if options.launch != Launch::Nothing {
        warn_of_unsupported(&arguments);
    } else if options.queries.is_empty() && !cli.modules.validate_modules {
        return Ok(0);
    }
    equip(&arguments, &jdk, &mut options, commands, environment)?;
    Err(rjit_runtime::jdk::run(options).into())
}

/// Gives the VM that is about to start its home, tools, cache and compiler.
fn equip(
    arguments: &Arguments,
    jdk: &Jdk,
    options: &mut Options,
    commands: Commands,
    environment: Environment,
) -> Result<(), String> {
    let cli = &arguments.cli;
    if cli.program.own_home != Some(false) {
        options.own_home = home::for_program(&options.launch, jdk, environment);
    }
    start_tools(cli)?;
    let compiler = jit_options(&cli.execution).map(|compiler| commands.added_to(compiler));
    let code_key = compiler.as_ref().filter(|_| options.patched_modules.is_empty()).and_then(jit::cache_key);
    if cli.execution.cache != Some(false)
        && let Some(folder) = cache::folder(environment)?
    {
        rjit_runtime::cache::open(folder, options, code_key.as_deref().unwrap_or_default());
    }
    if let Some(compiler) = compiler {
        jit::install(jit::Options { cache: code_key.and(rjit_runtime::cache::program()), ..compiler });
    }
    Ok(())
}

fn warn_of_unsupported(arguments: &Arguments) {
    if arguments.flags.is_on("PrintWarnings") {
        for (option, feature) in &arguments.unsupported {
            warn(&format!("rjit warning: Ignoring option {option}; rjit does not support {feature}"));
        }
    }
}

fn start_tools(cli: &Cli) -> Result<(), String> {
    if cli.explain.is_some() || cli.report.is_some() {
        let classes = cli.explain.iter().flatten().cloned().collect();
        let audience = if cli.explain.is_some() { Audience::User } else { Audience::Report };
        tools::explain::start(audience, classes);
    }
    if let Some(path) = &cli.summary {
        tools::summary::start(path.clone());
    }
    let program = cli.main.as_deref().unwrap_or_default().to_string_lossy();
    cli.report.as_deref().map_or(Ok(()), |path| tools::report::start(path, program.into()))
}

fn no_program(cli: &Cli) -> String {
    let error = match (cli.program.jar, cli.modules.module) {
        (true, _) => "Error: -jar requires jar file specification\n",
        (_, true) => "Error: -m requires module id\n",
        _ => "",
    };
    format!("{error}{}\n\nFor the options, try 'rjit --help'.", Cli::command().render_usage())
}

fn print_version(cli: &Cli, jdk: &Jdk) {
    let Some(stream) = cli.full_version.or(cli.version).or(cli.show_version) else { return };
    let text = match (cli.full_version, stream) {
        (Some(_), Stream::Stdout) => format!("openjdk {}", jdk.version),
        (Some(_), Stream::Stderr) => format!("openjdk full version \"{}\"", jdk.version),
        (None, _) => {
            let mode = match jit_options(&cli.execution) {
                None => "interpreted",
                Some(options) if options.compile_on_first_call => "compiled",
                Some(_) => "mixed",
            };
            let style = if stream == Stream::Stdout { VersionStyle::Gnu } else { VersionStyle::Classic };
            format!(
                "{}\nOpenJDK Runtime Environment {}(build {}) at {}\nrjit 64-Bit VM (build {}, {mode} mode)",
                jdk.version_line(style),
                jdk.vendor_version().map(|name| name + " ").unwrap_or_default(),
                jdk.version,
                jdk.home.display(),
                env!("CARGO_PKG_VERSION"),
            )
        }
    };
    match stream {
        Stream::Stdout => _ = writeln!(io::stdout(), "{text}"),
        Stream::Stderr => warn(&text),
    }
}
