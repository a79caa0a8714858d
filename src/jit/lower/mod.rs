//! Lowers a graph to Cranelift, which selects instructions and allocates registers. Each node becomes its own code:
//! nothing is dropped or moved here.
//!
//! A frame has two areas: the homes of references that cross calls, and scratch words for rare safepoints and exits.
//!
//! # Memory order
//! A volatile or acquiring load is an atomic load. A volatile store is an atomic swap, and a releasing one an atomic
//! store where the CPU needs it. Locks and compare-and-swap are sequentially consistent. Where the CPU reorders stores,
//! a fence follows each allocation and each constructor of a class with final fields. The runtime's volatile loads are
//! atomic loads too, so none passes a volatile store.

mod allocation;
mod arithmetic;
mod beliefs;
mod calls;
mod classes;
mod exits;
mod lowering;

mod function;
mod library_calls;
mod liveness;
mod locks;
mod memory;
mod nodes;
mod safepoints;

use super::code_heap::CodeBlock;
use super::ir::{Checks, Graph};
use super::machine_code::MachineCode;
use super::options::Options;
use super::passes::Invalidation;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use rjit_runtime::model::Class;
use rjit_runtime::model::compiled::Safepoint;
use std::sync::atomic::Ordering;

pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    scratch: FunctionBuilderContext,
    fail_guards: bool,
    print: bool,
}

pub struct Lowered {
    pub code: MachineCode,
    /// The classes whose ids, or whose methods' ids, the code holds.
    pub named: Vec<&'static Class>,
    /// It calls none of the C functions that Cranelift uses where the CPU lacks an instruction.
    pub is_self_contained: bool,
}

/// The CPU features that the code may use.
pub fn cpu_features() -> Vec<u8> {
    let isa =
        cranelift_native::builder().ok().and_then(|isa| isa.finish(settings::Flags::new(settings::builder())).ok());
    isa.iter().flat_map(|isa| isa.isa_flags()).map(|flag| flag.as_bool().unwrap_or(false).into()).collect()
}

impl Backend {
    pub fn new(options: &Options) -> Result<Backend, String> {
        let mut flags = settings::builder();
        let verify = if options.checks() != Checks::None { "true" } else { "false" };
        let chosen = [
            ("opt_level", "speed"),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("enable_verifier", verify),
        ];
        for (name, value) in chosen {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa =
            cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?;
        if let Some(seed) = options.fail_guards {
            exits::RANDOM.store(seed as u32, Ordering::Relaxed);
        }
        let fail_guards = options.fail_guards.is_some();
        let print = options.print.machine_code;
        Ok(Backend { isa, context: Context::new(), scratch: FunctionBuilderContext::new(), fail_guards, print })
    }

    pub fn lower(&mut self, graph: &Graph, name: &str, invalidation: Invalidation) -> Result<Lowered, String> {
        self.context.clear();
        self.context.set_disasm(self.print);
        let settings = lowering::Settings { isa: &*self.isa, invalidation, fail_guards: self.fail_guards };
        let lowering::Emitted { areas, calls, scopes, mut tables, named } =
            function::emit(graph, &mut self.context.func, &mut self.scratch, settings);

        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        let code = compiled.map_err(|error| format!("Cranelift failed: {:?}", error.inner))?;
        if let Some(text) = &code.vcode {
            eprintln!("machine code of {name}\n{text}");
        }
        let bytes = library_calls::link(code.code_buffer(), code.buffer.relocs())?;
        let memory = CodeBlock::copy_of(&bytes).ok_or("there is no memory for its code")?;

        let layout = code.buffer.frame_layout().ok_or("Cranelift gave no frame layout")?;
        tables.exits.areas = areas.map(|area| layout.stackslots[area].offset as i32 - layout.frame_to_fp_offset as i32);

        let mut safepoints = Vec::new();
        let mut reference_slots = Vec::new();
        let locations = code.buffer.get_srclocs_sorted();
        for site in code.buffer.call_sites() {
            // Each call that may reach a safepoint has its index as its source location.
            let location = locations.get(locations.partition_point(|location| location.end < site.ret_addr));
            let location = location.filter(|location| location.start < site.ret_addr);
            let Some(call) = location.and_then(|location| calls.get(location.loc.bits() as usize)) else { continue };
            let first = reference_slots.len() as u32;
            reference_slots.extend(
                call.references.iter().map(|&(area, word)| tables.exits.areas[area as usize] + 8 * word as i32),
            );
            safepoints.push(Safepoint {
                return_offset: site.ret_addr,
                scope: call.scope,
                references: first..reference_slots.len() as u32,
            });
        }
        safepoints.sort_by_key(|safepoint| safepoint.return_offset);
        Ok(Lowered {
            code: MachineCode { memory, safepoints, scopes, reference_slots, tables },
            named,
            is_self_contained: code.buffer.relocs().is_empty(),
        })
    }
}
