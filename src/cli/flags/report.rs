//! The flags that hold for a run, for `HotSpotDiagnosticMXBean` and `-XX:+PrintFlagsFinal`.

use rjit_runtime::heap;
use rjit_runtime::model::layout::METASPACE;
use rjit_runtime::options::FlagOrigin::{self, CommandLine, Default, Ergonomic};
use rjit_runtime::options::FlagValue::{Fraction, Integer, Switch};
use rjit_runtime::options::{Flag, FlagValue, Options};
use rjit_runtime::tooling::flags::{as_command_line, as_table};

use super::values::Flags;
use crate::cli::definition::Cli;
use crate::cli::resources::{MAX_RAM_PERCENTAGE, MIN_RAM_PERCENTAGE};

/// What libraries ask in order to work out objects' sizes, or to adapt to a collector. It is true of rjit whatever
/// the command line says.
const FACTS: [(&str, FlagValue, FlagOrigin); 7] = [
    ("UseCompressedClassPointers", Switch(true), Default),
    ("UseCompressedOops", Switch(true), Ergonomic),
    ("UseG1GC", Switch(false), Default),
    ("UseParallelGC", Switch(false), Default),
    ("UseSerialGC", Switch(false), Default),
    ("UseShenandoahGC", Switch(false), Default),
    ("UseZGC", Switch(false), Default),
];

/// In the order of their names.
pub fn all(flags: &Flags, cli: &Cli, options: &Options) -> Vec<Flag> {
    let resources = &cli.resources;
    let program = &cli.program;
    let size = |size: usize| Integer(size as i128);
    let origin = |is_given: bool, otherwise| if is_given { CommandLine } else { otherwise };
    let switch =
        |name, given: Option<bool>, default| (name, Switch(given.unwrap_or(default)), origin(given.is_some(), Default));
    let share = |name, given: Option<f64>, default| {
        (name, Fraction(given.unwrap_or(default)), origin(given.is_some(), Default))
    };
    let number = |name, given: Option<usize>| (name, size(given.unwrap_or(0)), origin(given.is_some(), Default));
    let heap = heap::Settings::of(options);
    let with_long_options = [
        ("MaxHeapSize", size(heap.max_size), origin(resources.max_heap.is_some(), Ergonomic)),
        ("InitialHeapSize", size(heap.first_capacity()), origin(resources.initial_heap.is_some(), Ergonomic)),
        ("ObjectAlignmentInBytes", size(1 << options.reference_shift), Default),
        ("ThreadStackSize", size(options.stack_size >> 10), origin(resources.stack_size.is_some(), Default)),
        (
            "ActiveProcessorCount",
            Integer(resources.processors.unwrap_or(-1).into()),
            origin(resources.processors.is_some(), Default),
        ),
        number("MaxDirectMemorySize", resources.max_direct_memory),
        number("MaxRAM", resources.max_ram),
        share("MaxRAMPercentage", resources.max_ram_percentage, MAX_RAM_PERCENTAGE),
        share("MinRAMPercentage", resources.min_ram_percentage, MIN_RAM_PERCENTAGE),
        share("InitialRAMPercentage", resources.initial_ram_percentage, 0.0),
        switch("UseContainerSupport", resources.container_limits, true),
        switch("ExitOnOutOfMemoryError", resources.exit_on_out_of_memory, false),
        switch("DisableExplicitGC", resources.disable_explicit_gc, false),
        switch("ReduceSignalUsage", program.reduce_signals, false),
        switch("ShowCodeDetailsInExceptionMessages", program.explain_null_pointers, options.jdk.explains_null_pointers),
    ];
    let others = with_long_options.into_iter().chain(FACTS).map(|(name, value, origin)| Flag { name, value, origin });
    let in_effect = |flag: &Flag| {
        let value = match flag.name {
            "CompressedClassSpaceSize" => size(options.max_class_space.unwrap_or(METASPACE.len())),
            "ManagementServer" => Switch(options.management_agent),
            "MaxGCPauseMillis" => Integer(options.pause_target.as_millis() as i128),
            "ParallelGCThreads" => size(heap.threads),
            _ => return flag.clone(),
        };
        let origin = if flag.origin == Default && value != flag.value { Ergonomic } else { flag.origin };
        Flag { name: flag.name, value, origin }
    };
    let mut all: Vec<_> = flags.values.iter().map(in_effect).chain(others).collect();
    all.sort_unstable_by_key(|flag| flag.name);
    all
}

/// Prints the listings that the flags ask for.
pub fn print(flags: &Flags, options: &Options) {
    let mut text = String::new();
    if flags.is_on("PrintVMOptions") {
        let typed = options.input_arguments.iter().map(|option| option.to_string_lossy());
        text.extend(typed.filter_map(|option| Some(format!("VM option '{}'\n", option.strip_prefix("-XX:")?))));
    }
    if flags.is_on("PrintCommandLineFlags") {
        text += &as_command_line(&options.flags);
    }
    if flags.is_on("PrintFlagsFinal") {
        text += &as_table(&options.flags, options.jdk);
    }
    if !text.is_empty() {
        options.console.print(&text);
    }
}
