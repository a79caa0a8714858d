//! The compiler: turns hot methods into machine code.
//!
//! `policy` picks a method, `build` makes its graph in the `ir`, `passes` improve that, and `lower` hands it to
//! Cranelift. All that they learn of the running program comes through `vm`, and `saved` keeps the code for later runs
//! with those answers.

mod beliefs;
mod build;
mod code_heap;
pub mod commands;
mod compile;
mod compiler_state;
mod deoptimise;
mod exits;
mod helpers;
mod ir;
mod log;
mod lower;
mod machine_code;
mod natives;
mod options;
mod passes;
mod policy;
mod routines;
mod sampling;
mod saved;
mod second_tier;
mod tuning;
mod vm;
pub mod workbench;

pub use log::name;
pub use options::{Options, Print};
pub use passes::plant::PlantedFault;
pub use policy::why_interpreted;

use rjit_runtime::installed::COMPILER;
use rjit_runtime::model::event;

/// Makes the compiler known to the runtime. Call it before the VM boots.
pub fn install(options: Options) {
    if options.print.compilations {
        event::subscribe(log::print);
    }
    if let Some(seed) = options.vary {
        event::subscribe(move |event| log::print_seed_on_failure(event, seed));
    }
    commands::install(options.commands.clone());
    let policy: &'static policy::Policy = Box::leak(Box::new(policy::Policy::new(options)));
    COMPILER.get_or_init(|| Box::leak(Box::new(policy)));
}

/// What saved code depends on besides the builds, unless the options call for code that is made afresh.
pub fn cache_key(options: &Options) -> Option<Vec<u8>> {
    postcard::to_extend(&options.commands, options.allows_saved_code().then(lower::cpu_features)?).ok()
}
