//! The compiler: turns hot methods into machine code.
//!
//! `policy` picks a method, `build` makes its graph in the `ir`, `passes` improve that, and `lower` hands it to
//! Cranelift. All that they learn of the running program comes through `vm`, and `saved` keeps the code for later runs
//! with those answers.

mod beliefs;
mod build;
mod compile;
mod deoptimise;
mod helpers;
mod ir;
mod log;
mod lower;
mod passes;
mod policy;
mod routines;
mod saved;
mod tuning;
mod vm;
pub mod workbench;

pub use compile::name;
pub use passes::plant::PlantedFault;
pub use policy::why_interpreted;

use ir::Checks;
use rjit_runtime::cache::Entry;
use rjit_runtime::model::event;
use rjit_runtime::thread::installed::COMPILER;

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
    /// Compile this method wrongly, to try the tools that find such faults.
    pub plant_fault: Option<(String, PlantedFault)>,
    pub print: Print,
    /// Write `/tmp/perf-PID.map`, so that `perf` can name compiled methods.
    pub perf_map: bool,
}

impl Options {
    /// What saved code depends on besides the builds, unless these options call for code that is made afresh.
    pub fn cache_key(&self) -> Option<Vec<u8>> {
        let Print { register_code, ir, machine_code, .. } = self.print;
        let prints = register_code || ir || machine_code;
        let is_selective = self.compile_on_first_call || !self.compile_only.is_empty();
        (!prints && !is_selective && !self.is_checking() && self.plant_fault.is_none()).then(lower::cpu_features)
    }

    fn is_checking(&self) -> bool {
        self.check_beliefs || self.vary.is_some() || self.fail_guards.is_some()
    }

    fn checks(&self) -> Checks {
        match () {
            _ if self.check_beliefs => Checks::Beliefs,
            _ if self.is_checking() || self.print.ir || cfg!(debug_assertions) => Checks::Graph,
            _ => Checks::None,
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

/// Makes the compiler known to the runtime. Call it before the VM boots.
pub fn install(options: Options) {
    if options.print.compilations {
        event::subscribe(log::print);
    }
    if let Some(seed) = options.vary {
        event::subscribe(move |event| log::print_seed_on_failure(event, seed));
    }
    let policy: &'static policy::Policy = Box::leak(Box::new(policy::Policy::new(options)));
    COMPILER.get_or_init(|| Box::leak(Box::new(policy)));
}
