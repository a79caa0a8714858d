//! The command: java's launcher, and rjit's own options and subcommands.

mod arguments;
mod cache;
mod class_file;
mod compare;
mod definition;
mod flags;
mod jdk;
mod launch;
mod passes;
mod resources;
mod spelling;
mod text;
mod verify;
mod version_class;
mod words;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use rjit_runtime::options::{Launch, Options, Query};

use crate::{jit, tools};
use arguments::{Arguments, Stop};
use definition::{Cli, Execution, FaultKind, Mode, Stream, Tool};
use jdk::Jdk;

/// Looks up an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// Under the name `java` there are no subcommands, and a class is never named by its path.
#[derive(Clone, Copy, PartialEq)]
enum Persona {
    Rjit,
    Java,
}

/// Runs the process's command line, and returns its exit status.
pub fn main() -> i32 {
    let mut words = env::args_os();
    let is_java = words.next().is_some_and(|name| Path::new(&name).ends_with("java"));
    let persona = if is_java { Persona::Java } else { Persona::Rjit };
    let words: Vec<_> = words.collect();
    let environment = |name: &str| env::var_os(name);
    let result =
        match words.first().filter(|&first| persona == Persona::Rjit && Tool::has_subcommand(&first.to_string_lossy()))
        {
            Some(_) => match Cli::parse().tool.expect("the first argument is a subcommand") {
                Tool::Compare(command) => compare::run(command, &environment),
                Tool::Cache(command) => cache::run(command, &environment).map_err(Stop::Refused),
                Tool::Verify(command) => {
                    warn(&verify::run(command, &environment));
                    Ok(2)
                }
            },
            None => run(words, persona, &environment),
        };
    result.unwrap_or_else(|stop| match stop {
        Stop::Help => Cli::command().print_help().map_or(1, |()| 0),
        Stop::Refused(message) => {
            warn(&message);
            1
        }
    })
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
    tools::log::start(&cli.log, arguments.flags.for_gc_log(cli), jdk.feature)
        .map_err(|fault| vm_not_created(&fault))?;
    flags::report::print(&arguments.flags, &options);
    print_version(cli, &jdk);
    if lacks_program {
        if options.queries.is_empty() {
            return Err(no_program(cli).into());
        }
        options.queries.push(Query::Usage(no_program(cli) + "\n"));
    }
    if options.launch != Launch::Nothing {
        warn_of_unsupported(&arguments, &options);
    } else if options.queries.is_empty() && !cli.modules.validate_modules {
        return Ok(0);
    }
    start_tools(cli)?;
    let compiler = jit_options(&cli.execution);
    let code_key = compiler.as_ref().filter(|_| !options.may_alter_library()).and_then(jit::Options::cache_key);
    if cli.execution.cache != Some(false)
        && let Some(folder) = cache::folder(environment)?
    {
        rjit_runtime::cache::open(folder, &options, code_key.as_deref().unwrap_or_default());
    }
    if let Some(compiler) = compiler {
        jit::install(jit::Options { cache: code_key.and(rjit_runtime::cache::program()), ..compiler });
    }
    Err(rjit_runtime::jdk::run(options).into())
}

fn warn_of_unsupported(arguments: &Arguments, options: &Options) {
    const REMOTE_JMX: [&str; 2] = ["com.sun.management.jmxremote.port", "com.sun.management.config.file"];
    let keys = REMOTE_JMX.iter().filter(|&&key| options.properties.iter().any(|(given, _)| given == key));
    let properties = keys.map(|key| (format!("-D{key}"), "the management agent"));
    if arguments.flags.is_on("PrintWarnings") {
        for (option, feature) in arguments.unsupported.iter().cloned().chain(properties) {
            warn(&format!("rjit warning: Ignoring option {option}; rjit does not support {feature}"));
        }
    }
}

fn start_tools(cli: &Cli) -> Result<(), String> {
    if cli.explain.is_some() || cli.report.is_some() {
        let classes = cli.explain.iter().flatten().cloned().collect();
        tools::explain::start(cli.explain.is_some(), classes);
    }
    cli.summary.iter().cloned().for_each(tools::summary::start);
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
            format!(
                "{}\nOpenJDK Runtime Environment {}(build {}) at {}\nrjit 64-Bit VM (build {}, {mode} mode)",
                jdk.version_line(stream == Stream::Stdout),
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

fn jit_options(execution: &Execution) -> Option<jit::Options> {
    (!execution.no_jit && execution.mode != Mode::Interpreted).then(|| jit::Options {
        cache: None,
        compile_on_first_call: execution.mode == Mode::Compiled,
        wait_for_code: execution.batch || execution.mode == Mode::Compiled,
        fail_guards: execution.fail_guards,
        compile_only: execution.compile_only.clone(),
        plant_fault: execution.plant_fault.clone().map(|method| (method, planted_fault(execution.fault_kind))),
        check_beliefs: execution.check_beliefs,
        vary: execution.vary_compiler,
        print: jit::Print {
            compilations: execution.print_compilation,
            register_code: execution.print_register_code,
            ir: execution.print_ir,
            machine_code: execution.print_machine_code,
        },
        perf_map: execution.perf_map,
    })
}

fn planted_fault(kind: FaultKind) -> jit::PlantedFault {
    match kind {
        FaultKind::Arithmetic => jit::PlantedFault::Arithmetic,
        FaultKind::Class => jit::PlantedFault::Class,
        FaultKind::Exactness => jit::PlantedFault::Exactness,
        FaultKind::NonNull => jit::PlantedFault::NonNull,
        FaultKind::Range => jit::PlantedFault::Range,
        FaultKind::RemovedCheck => jit::PlantedFault::RemovedCheck,
        FaultKind::ForwardedLoad => jit::PlantedFault::ForwardedLoad,
    }
}

/// Unlike `eprintln!`, survives a closed standard error.
fn warn(message: &str) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Adds the two lines with which java refuses a VM option.
fn vm_not_created(cause: &str) -> String {
    format!(
        "{cause}\nError: Could not create the Java Virtual Machine.\n\
         Error: A fatal exception has occurred. Program will exit."
    )
}
