//! The command line as clap sees it. Help, the man page and the completions all come from here.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use regex_lite::Regex;

const USAGE: &str = "\
rjit [OPTIONS] path/to/Main.class [ARGS]...
       rjit [OPTIONS] -cp <PATH> com.acme.Main [ARGS]...
       rjit [OPTIONS] -jar app.jar [ARGS]...
       rjit [OPTIONS] -m <MODULE>[/<CLASS>] [ARGS]...
       rjit [OPTIONS] Main.java [ARGS]...
       rjit compare [--runs <N>] [--json] <any of the above>
       rjit verify [--json] [-cp <PATH>] [--baseline <FILE>] [PATH]...
       rjit cache [--json] [clear]
       rjit home [DIR]";

const NOTES: &str = "\
Options are also accepted as java spells them, shown above in brackets. HotSpot's flags (-XX:...) are obeyed
where they set a limit, act on a failure or change what a program sees, and ignored where they only tune. @FILE
reads arguments from a file, and JDK_JAVA_OPTIONS, JAVA_TOOL_OPTIONS and _JAVA_OPTIONS add options as for java.

Examples:
  rjit out/com/acme/Main.class     Run a class by its path
  rjit -Xmx512m -jar app.jar       Run a jar in a heap of 512 MB
  rjit compare Main.class          Time the interpreter against the JIT
  rjit -- compare                  Run a class that is named like a subcommand";

/// A Java virtual machine that runs OpenJDK's class library and compiles hot methods through Cranelift
#[derive(Debug, Parser)]
#[command(name = "rjit", version, override_usage = USAGE, after_help = NOTES, args_override_self = true)]
#[command(disable_version_flag = true, disable_help_subcommand = true, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub tool: Option<Tool>,
    /// A class file, class name, jar, module or source file
    pub main: Option<OsString>,
    /// The program's arguments: everything after MAIN
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<OsString>,
    /// Print the version and the JDK in use [-version, on standard error]
    #[arg(long, value_name = "STREAM", num_args = 0..=1, require_equals = true, default_missing_value = "stdout")]
    #[arg(hide_possible_values = true)]
    pub version: Option<Stream>,
    /// Print the version, then run the program [-showversion]
    #[arg(long, value_name = "STREAM", num_args = 0..=1, require_equals = true, default_missing_value = "stdout")]
    #[arg(hide_possible_values = true)]
    pub show_version: Option<Stream>,
    /// Print the JDK's full version alone [-fullversion]
    #[arg(long, value_name = "STREAM", num_args = 0..=1, require_equals = true, default_missing_value = "stdout")]
    #[arg(hide = true)]
    pub full_version: Option<Stream>,
    /// Print properties and other settings first [-XshowSettings:<section>]
    #[arg(long, value_name = "SECTION")]
    pub show_settings: Option<String>,
    /// Log class loading, unloading or collections [-Xlog:<what>, -verbose:class, -verbose:gc]
    #[arg(long, value_name = "WHAT[:OUTPUT[:DECORATORS[:ROTATION]]]")]
    pub log: Vec<String>,
    /// Log collections to a file [-Xloggc:<file>]
    #[arg(long, value_name = "FILE", hide = true)]
    pub gc_log_file: Option<OsString>,
    /// Explain failures of class loading, memory, access and native code on standard error. With =CLASS, also tell that class's life
    #[arg(long, value_name = "CLASS", num_args = 0..=1, require_equals = true)]
    pub explain: Option<Vec<String>>,
    /// Write a page on the run's hot methods, heap, allocations, loaders and compilations
    #[arg(long, value_name = "PAGE.html")]
    pub report: Option<PathBuf>,
    /// Write what `rjit compare` needs to know of a run
    #[arg(long, value_name = "FILE", hide = true)]
    pub summary: Option<PathBuf>,
    #[command(flatten)]
    pub program: Program,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub modules: Modules,
    #[command(flatten)]
    pub execution: Execution,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Program")]
pub struct Program {
    /// The JDK whose class library runs: 8, 11, 17, 21 or 25. Default: JAVA_HOME, else the java on PATH
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// Whether java.home names rjit's own home, so that child VMs run on rjit too. Default: true
    #[arg(long, value_name = "BOOL")]
    pub own_home: Option<bool>,
    /// Folders, jars and dir/* wildcards, separated by colons. Default: CLASSPATH [-cp, -classpath]
    #[arg(long, value_name = "PATH")]
    pub class_path: Option<OsString>,
    /// MAIN is a jar whose manifest names the main class [-jar]
    #[arg(long)]
    pub jar: bool,
    /// MAIN is a source file for this Java release, whatever its name
    #[arg(long, value_name = "RELEASE")]
    pub source: Option<String>,
    /// Set a system property
    #[arg(short = 'D', long, value_name = "KEY=VALUE")]
    pub define: Vec<OsString>,
    /// Turn assertions on or off: +, -, +CLASS, -PACKAGE..., +/system [-ea, -da, -ea:<name>, -esa, -dsa]
    #[arg(long, value_name = "SWITCH", value_parser = assertion_switch)]
    pub assertions: Vec<AssertionSwitch>,
    /// Run a Java agent before the program [-javaagent:<jar>]
    #[arg(long, value_name = "JAR[=OPTIONS]")]
    pub java_agent: Vec<OsString>,
    /// Load a JVMTI agent: lib:NAME[=OPTIONS] or path:FILE[=OPTIONS] [-agentlib:<name>, -agentpath:<file>, -Xrun<name>]
    #[arg(long, value_name = "AGENT")]
    pub native_agent: Vec<OsString>,
    /// Append to the bootstrap loader's path [-Xbootclasspath/a:<path>]
    #[arg(long, value_name = "PATH")]
    pub boot_class_path_append: Vec<OsString>,
    /// Which classes to verify [-Xverify:<classes>, -noverify]
    #[arg(long, value_name = "CLASSES", default_value = "remote")]
    pub verify_classes: Verified,
    /// Allow the JDK's preview features
    #[arg(long)]
    pub enable_preview: bool,
    /// Load the main class but do not run it
    #[arg(long)]
    pub dry_run: bool,
    /// Leave signals alone [-Xrs]
    #[arg(long, value_name = "BOOL")]
    pub reduce_signals: Option<bool>,
    /// Say what was null in a NullPointerException, from JDK 17 on [-XX:+ShowCodeDetailsInExceptionMessages]
    #[arg(long, value_name = "BOOL")]
    pub explain_null_pointers: Option<bool>,
    /// On JDK 11, what reflection on the library's internals gets: permit, warn, debug or deny
    #[arg(long, value_name = "ACTION")]
    pub illegal_access: Option<OsString>,
    /// Whether finalize methods run: enabled or disabled
    #[arg(long, value_name = "STATE", require_equals = true, value_parser = is_finalization_enabled)]
    pub finalization: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct AssertionSwitch {
    pub enable: bool,
    /// What follows the sign.
    pub name: String,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Verified {
    None,
    Remote,
    All,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Memory and processors (a SIZE is bytes, or ends in k, m, g or t)")]
pub struct Resources {
    /// The largest heap. Default: a quarter of the memory [-Xmx<size>]
    #[arg(long, value_name = "SIZE", value_parser = size("maximum heap size: -Xmx"))]
    pub max_heap: Option<usize>,
    /// The heap to start with [-Xms<size>]
    #[arg(long, value_name = "SIZE", value_parser = size("initial heap size: -Xms"))]
    pub initial_heap: Option<usize>,
    /// Each thread's stack [-Xss<size>]
    #[arg(long, value_name = "SIZE", value_parser = size("thread stack size: -Xss"))]
    pub stack_size: Option<usize>,
    /// The limit on direct buffers [-XX:MaxDirectMemorySize=<size>]
    #[arg(long, value_name = "SIZE", value_parser = size("direct memory size: -XX:MaxDirectMemorySize="))]
    pub max_direct_memory: Option<usize>,
    /// The memory to assume. Default: the machine's or the container's [-XX:MaxRAM=<size>]
    #[arg(long, value_name = "SIZE", value_parser = size("memory size: -XX:MaxRAM="))]
    pub max_ram: Option<usize>,
    /// The largest heap, as a share of the memory [-XX:MaxRAMPercentage=<percent>]
    #[arg(long, value_name = "PERCENT", value_parser = percentage("MaxRAMPercentage"))]
    pub max_ram_percentage: Option<f64>,
    /// The same, where memory is under about 250 MB [-XX:MinRAMPercentage=<percent>]
    #[arg(long, value_name = "PERCENT", value_parser = percentage("MinRAMPercentage"))]
    pub min_ram_percentage: Option<f64>,
    /// The heap to start with, as a share of the memory [-XX:InitialRAMPercentage=<percent>]
    #[arg(long, value_name = "PERCENT", value_parser = percentage("InitialRAMPercentage"))]
    pub initial_ram_percentage: Option<f64>,
    /// The processors to use and report [-XX:ActiveProcessorCount=<n>]
    #[arg(long, value_name = "N")]
    pub processors: Option<i32>,
    /// Heed the container's limits, as by default [-XX:+UseContainerSupport]
    #[arg(long, value_name = "BOOL")]
    pub container_limits: Option<bool>,
    /// End with status 3 when the heap or the metaspace runs out [-XX:+ExitOnOutOfMemoryError]
    #[arg(long, value_name = "BOOL")]
    pub exit_on_out_of_memory: Option<bool>,
    /// Ignore System.gc() [-XX:+DisableExplicitGC]
    #[arg(long, value_name = "BOOL")]
    pub disable_explicit_gc: Option<bool>,
}

#[derive(Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Modules")]
pub struct Modules {
    /// MAIN is a module, or module/class
    #[arg(short, long)]
    pub module: bool,
    /// Modules and folders of modules, separated by colons
    #[arg(short = 'p', long, value_name = "PATH")]
    pub module_path: Option<OsString>,
    /// Modules that replace the JDK's upgradeable ones
    #[arg(long, value_name = "PATH")]
    pub upgrade_module_path: Option<OsString>,
    /// Further root modules, or ALL-DEFAULT, ALL-SYSTEM, ALL-MODULE-PATH
    #[arg(long, value_name = "MODULES")]
    pub add_modules: Vec<OsString>,
    /// Observe only these modules and what they require
    #[arg(long, value_name = "MODULES")]
    pub limit_modules: Option<OsString>,
    /// Let a module read others
    #[arg(long, value_name = "MODULE=TARGETS")]
    pub add_reads: Vec<OsString>,
    /// Export a package
    #[arg(long, value_name = "MODULE/PACKAGE=TARGETS")]
    pub add_exports: Vec<OsString>,
    /// Open a package to reflection
    #[arg(long, value_name = "MODULE/PACKAGE=TARGETS")]
    pub add_opens: Vec<OsString>,
    /// Add to or override a module's classes
    #[arg(long, value_name = "MODULE=PATH")]
    pub patch_module: Vec<OsString>,
    /// Let modules call restricted native methods
    #[arg(long, value_name = "MODULES")]
    pub enable_native_access: Vec<OsString>,
    /// What other modules get when they do: allow, warn or deny
    #[arg(long, value_name = "ACTION")]
    pub illegal_native_access: Option<OsString>,
    /// What users of sun.misc.Unsafe's memory access get: allow, warn, debug or deny
    #[arg(long, value_name = "ACTION")]
    pub sun_misc_unsafe_memory_access: Option<OsString>,
    /// List the observable modules
    #[arg(long)]
    pub list_modules: bool,
    /// Describe a module
    #[arg(short, long, value_name = "MODULE")]
    pub describe_module: Option<String>,
    /// Check the module path for conflicts
    #[arg(long)]
    pub validate_modules: bool,
    /// Print how modules are resolved
    #[arg(long)]
    pub show_module_resolution: bool,
    /// List the resolved modules
    #[arg(long, hide = true)]
    pub show_resolved_modules: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Execution, and switches that find faults in rjit")]
pub struct Execution {
    /// When methods are compiled: never, once hot, or on first call [-Xint, -Xmixed, -Xcomp]
    #[arg(long, default_value = "tiered")]
    pub mode: Mode,
    /// Only interpret, whatever mode a later option asks for
    #[arg(long, hide = true)]
    pub no_jit: bool,
    /// Wait for each compilation, so that runs repeat themselves [-Xbatch]
    #[arg(long)]
    pub batch: bool,
    /// Whether the cache of earlier runs is read and written [-Xshare:off, -Xshare:auto]
    #[arg(long, value_name = "BOOL")]
    pub cache: Option<bool>,
    /// Compile only these methods, each as package.Class::method, where a final * matches anything
    #[arg(long, value_name = "METHODS", value_delimiter = ',')]
    pub compile_only: Vec<String>,
    /// Print each compilation, refusal and deoptimisation on standard error [-XX:+PrintCompilation]
    #[arg(long)]
    pub print_compilation: bool,
    /// Print the register code of each compiled method
    #[arg(long)]
    pub print_register_code: bool,
    /// Print the IR of each compiled method
    #[arg(long)]
    pub print_ir: bool,
    /// Print the machine code of each compiled method
    #[arg(long)]
    pub print_machine_code: bool,
    /// Name compiled methods for perf, in /tmp/perf-<pid>.map [-XX:+DumpPerfMapAtExit]
    #[arg(long)]
    pub perf_map: bool,
    /// Make compiled code's guards fail at random
    #[arg(long, value_name = "SEED")]
    pub fail_guards: Option<u64>,
    /// Make compiled code test what the optimiser believes, and stop at the first belief that is false
    #[arg(long)]
    pub check_beliefs: bool,
    /// Draw the compiler's thresholds and limits at random, so that each seed compiles other graphs
    #[arg(long, value_name = "SEED")]
    pub vary_compiler: Option<u64>,
    /// Compile this method wrongly, to try `rjit compare --bisect` or --check-beliefs
    #[arg(long, value_name = "METHOD")]
    pub plant_fault: Option<String>,
    /// The fault that --plant-fault plants
    #[arg(long, value_name = "KIND", default_value = "arithmetic")]
    pub fault_kind: FaultKind,
    /// In place of a program: verify the graph in this file, run the passes that it names, and print the result
    #[arg(long, value_name = "FILE")]
    pub run_passes: Option<PathBuf>,
    /// Collect at every Nth allocation, run concurrent cycles back to back, and verify the heap
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub stress_gc: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum FaultKind {
    /// Additions subtract
    Arithmetic,
    /// Each argument that is an object is taken for a Throwable
    Class,
    /// Each is taken to have just its declared class
    Exactness,
    /// Each is taken not to be null
    NonNull,
    /// Each argument that is an int is taken not to be negative
    Range,
    /// Range checks are removed
    RemovedCheck,
    /// A load gives what was last stored through the same name, whatever came between
    ForwardedLoad,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Mode {
    Interpreted,
    Tiered,
    Compiled,
}

#[derive(Debug, Subcommand)]
pub enum Tool {
    /// Run a program interpreted and with the JIT, check that both agree, and time them
    #[command(after_help = "Standard output and exit status are compared. The status is 1 if they differ.")]
    Compare(Compare),
    /// Check class files, folders, jars, wars and jmods as one class path, without running them
    #[command(after_help = "The status is 0 if all is well, 1 with findings, and 2 if something could not be checked.")]
    Verify(Verify),
    /// Show the place, size and contents of the cache that speeds up later runs, or clear it
    #[command(
        after_help = "The cache lies in $XDG_CACHE_HOME/rjit, else ~/.cache/rjit. RJIT_CACHE_LIMIT sets its size, as in 2g."
    )]
    Cache(Cache),
    /// Print a JAVA_HOME whose java, javac, other tools and libjvm.so run on rjit
    #[command(
        after_help = "Use it as: export JAVA_HOME=$(rjit home)\nIt lies in $XDG_DATA_HOME/rjit, else ~/.local/share/rjit."
    )]
    Home(Home),
}

#[derive(Debug, Args)]
pub struct Home {
    /// The JDK to make it from. Default: JAVA_HOME, else the java on PATH
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// Make or renew it in this folder, which is absent, empty or an earlier home
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Cache {
    /// Print the contents as JSON
    #[arg(long)]
    pub json: bool,
    /// The same as `clear`
    #[arg(long)]
    pub clear: bool,
    /// Remove every entry first. That is always safe
    #[arg(value_parser = ["clear"])]
    pub action: Option<String>,
}

#[derive(Debug, Args)]
pub struct Verify {
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
    /// Allow classes that use the JDK's preview features
    #[arg(long)]
    pub enable_preview: bool,
    /// The JDK to check against. Default: JAVA_HOME, else the java on PATH
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// The class path, as for java. With a PATH, the rest of it only supplies classes [-cp, -classpath]
    #[arg(long, value_name = "PATH", overrides_with = "class_path")]
    pub class_path: Option<OsString>,
    /// Accept the findings that this file lists, one on each line: KIND CLASS [MISSING CLASS OR MEMBER]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Make or change the baseline, so that it accepts just the present findings
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// What to check, in order. Each may be spelled as a class path, with colons and dir/*
    #[arg(required_unless_present = "class_path", value_name = "PATH")]
    pub paths: Vec<OsString>,
}

#[derive(Debug, Args)]
pub struct Compare {
    /// Timed runs of each mode
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Untimed runs of each mode, to fill rjit's cache and the system's
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub warmup: u32,
    /// Also run the JDK's own java
    #[arg(long)]
    pub java: bool,
    /// Leave out the lines of output that this regular expression finds, such as timings. It may be repeated
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, value_parser = Regex::new)]
    pub ignore_lines: Vec<Regex>,
    /// If the modes differ, find the compiled method that is to blame
    #[arg(long)]
    pub bisect: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// The JDK to use. Default: JAVA_HOME, else the java on PATH
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// Options, main class and arguments, as for rjit itself
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    pub program: Vec<OsString>,
}

fn assertion_switch(text: &str) -> Result<AssertionSwitch, String> {
    match text.split_at_checked(1) {
        Some((sign @ ("+" | "-"), name)) => Ok(AssertionSwitch { enable: sign == "+", name: name.to_owned() }),
        _ => Err(format!("Invalid assertion switch '{text}': it must start with + or -")),
    }
}

fn is_finalization_enabled(text: &str) -> Result<bool, String> {
    match text {
        "enabled" | "disabled" => Ok(text == "enabled"),
        _ => Err(format!("Invalid finalization value '{text}', must be 'disabled' or 'enabled'.")),
    }
}

fn size(what: &'static str) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| parse_size(text).ok_or_else(|| format!("Invalid {what}{text}"))
}

fn percentage(flag: &'static str) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| (0.0..=100.0).contains(value));
        value.ok_or_else(|| format!("Improperly specified VM option '{flag}={text}': it must be from 0 to 100"))
    }
}

/// Decimal or `0x` hexadecimal digits, then an optional `k`, `m`, `g` or `t` in either case.
pub fn parse_size(text: &str) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    let mut units = [('k', 10), ('m', 20), ('g', 30), ('t', 40)].into_iter();
    let (digits, shift) = units.find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift))).unwrap_or((&text, 0));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    usize::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?.checked_mul(1 << shift)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn sizes_have_every_spelling() {
        for text in ["128m", "128M", "131072k", "134217728", "0x8000000", "0x80M"] {
            assert_eq!(parse_size(text), Some(128 << 20), "{text}");
        }
        for text in ["", "m", "1.5g", "128mb", "-1", "+1", "1x", "é", "99999999999t"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }
}
