//! What the command line asks of the compiler.

use super::commands::Command;
use super::ir::Checks;
use super::log::name;
use super::passes::plant::PlantedFault;
use rjit_runtime::cache::Entry;
use rjit_runtime::model::{Method, Regime};

/// The cache, and the switches that find bugs in the compiler.
#[derive(Clone, Default)]
pub struct Options {
    /// Where code and profiles are saved, and found again.
    pub cache: Option<&'static Entry>,
    /// Compile each method on its first call.
    pub compile_on_first_call: bool,
    pub wait_for_code: bool,
    /// Make guards fail at random, from this seed.
    pub fail_guards: Option<u64>,
    /// Make the code test what the optimiser believes.
    pub check_beliefs: bool,
    /// Draw thresholds and limits at random, from this seed.
    pub vary: Option<u64>,
    /// If not empty, compile only these: `pkg.Class::method`, where a trailing `*` matches anything.
    pub compile_only: Vec<String>,
    pub commands: Vec<Command>,
    /// Use no code or profile of an earlier run, and leave none.
    pub start_afresh: bool,
    /// Compile this method wrongly, to try the tools that find such faults.
    pub plant_fault: Option<(String, PlantedFault)>,
    pub print: Print,
    /// Write `/tmp/perf-PID.map`, so that `perf` can name compiled methods.
    pub perf_map: bool,
}

impl Options {
    /// Debuggable code has other instructions, which no saved code or profile fits.
    pub(super) fn usable_cache(&self) -> Option<&'static Entry> {
        self.cache.filter(|_| !Regime::DEBUGGING.holds())
    }

    pub(super) fn may_compile(&self, method: &Method) -> bool {
        let matches = |pattern: &String| {
            pattern.strip_suffix('*').map_or_else(|| *pattern == name(method), |start| name(method).starts_with(start))
        };
        self.compile_only.is_empty() || self.compile_only.iter().any(matches)
    }

    pub(super) fn allows_saved_code(&self) -> bool {
        let Print { register_code, ir, machine_code, .. } = self.print;
        let prints = register_code || ir || machine_code;
        let is_selective = self.compile_on_first_call || !self.compile_only.is_empty();
        !self.start_afresh && !prints && !is_selective && !self.is_checking() && self.plant_fault.is_none()
    }

    fn is_checking(&self) -> bool {
        self.check_beliefs || self.vary.is_some() || self.fail_guards.is_some()
    }

    pub(super) fn checks(&self) -> Checks {
        if self.check_beliefs {
            Checks::Beliefs
        } else if self.is_checking() || self.print.ir || cfg!(debug_assertions) {
            Checks::Graph
        } else {
            Checks::None
        }
    }
}

/// What to write to standard error for each compilation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Print {
    /// A line for each compilation, refusal and deoptimisation, with its reason.
    pub compilations: bool,
    pub register_code: bool,
    pub ir: bool,
    pub machine_code: bool,
}
