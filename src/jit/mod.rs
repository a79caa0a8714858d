//! The compiler: turns hot methods into machine code.
//!
//! `policy` picks a method, `build` makes its graph, `passes` improve that, and `lower` hands it to Cranelift. `saved`
//! keeps the code for later runs, with the `conditions` that building noted.

mod build;
mod compile;
mod conditions;
mod deoptimise;
mod helpers;
mod ir;
mod log;
mod lower;
mod passes;
mod policy;
mod profiles;
mod routines;
mod saved;

pub use compile::name;
pub use policy::why_interpreted;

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
    /// If not empty, compile only these: `pkg.Class::method`, where a trailing `*` matches anything.
    pub compile_only: Vec<String>,
    /// Compile this method wrongly, to try the tools that find such faults.
    pub plant_fault: Option<String>,
    pub print: Print,
    /// Write `/tmp/perf-PID.map`, so that `perf` can name compiled methods.
    pub perf_map: bool,
}

impl Options {
    /// What saved code depends on besides the builds, unless these options call for code that is made afresh.
    pub fn cache_key(&self) -> Option<Vec<u8>> {
        let Print { register_code, ir, machine_code, .. } = self.print;
        let is_special = self.compile_on_first_call || self.fail_guards.is_some() || self.plant_fault.is_some();
        (!is_special && !register_code && !ir && !machine_code && self.compile_only.is_empty())
            .then(lower::cpu_features)
    }

    /// Whether graphs are verified after each pass.
    fn checks_itself(&self) -> bool {
        cfg!(debug_assertions) || self.fail_guards.is_some() || self.print.ir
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
    let policy: &'static policy::Policy = Box::leak(Box::new(policy::Policy::new(options)));
    COMPILER.get_or_init(|| Box::leak(Box::new(policy)));
}
