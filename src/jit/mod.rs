//! The compiler: turns hot methods into machine code.

/// The switches that find bugs in the compiler.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Compile each method on its first call, and wait for the code.
    pub compile_on_first_call: bool,
    /// Make guards fail at random, from this seed.
    pub fail_guards: Option<u64>,
    /// If not empty, compile only these: `pkg.Class::method`, where a trailing `*` matches anything.
    pub compile_only: Vec<String>,
    pub print: Print,
    /// Write `/tmp/perf-PID.map`, so that `perf` can name compiled methods.
    pub perf_map: bool,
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
pub fn install(_options: Options) {}
