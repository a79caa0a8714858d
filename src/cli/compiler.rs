//! Turns the parsed command line into the compiler's options.

use super::definition::{Execution, FaultKind, Mode};
use crate::jit;

/// None if the JIT is off.
pub fn jit_options(execution: &Execution) -> Option<jit::Options> {
    (!execution.no_jit && execution.mode != Mode::Interpreted).then(|| jit::Options {
        cache: None,
        compile_on_first_call: execution.mode == Mode::Compiled,
        wait_for_code: execution.batch || execution.mode == Mode::Compiled,
        fail_guards: execution.fail_guards,
        compile_only: execution.compile_only.clone(),
        plant_fault: execution.plant_fault.clone().map(|method| (method, planted_fault(execution.fault_kind))),
        commands: Vec::new(),
        start_afresh: false,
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
