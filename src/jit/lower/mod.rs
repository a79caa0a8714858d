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
mod function;
mod invariants;
mod library_calls;
mod liveness;
mod locks;
mod lowering;
mod memory;
mod nodes;
mod output;
mod safepoints;
mod traps;
mod vectors;
mod wrappers;

use super::code_heap::CodeBlock;
use super::ir::{Checks, Graph};
use super::options::Options;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
pub use output::Lowered;
use rjit_runtime::model::Regime;
use std::sync::atomic::Ordering;
pub use wrappers::Shape;

pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    scratch: FunctionBuilderContext,
    fail_guards: bool,
    print: bool,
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
            // It tells where a frame keeps its caller's registers.
            ("unwind_info", "true"),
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

    /// `counters` is the address of those of the survey that the code makes.
    pub fn lower(&mut self, graph: &Graph, name: &str, regime: Regime, counters: usize) -> Result<Lowered, String> {
        self.context.clear();
        self.context.set_disasm(self.print);
        let settings = lowering::Settings { isa: &*self.isa, regime, fail_guards: self.fail_guards, counters };
        let emitted = function::emit(graph, &mut self.context.func, &mut self.scratch, settings);
        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        let code = compiled.map_err(|error| format!("Cranelift failed: {:?}", error.inner))?;
        if let Some(text) = &code.vcode {
            eprintln!("machine code of {name}\n{text}");
        }
        output::finish(code, emitted)
    }

    /// The outer and the inner half of the wrapper for JNI methods of this shape.
    pub fn wrapper(&mut self, shape: &Shape) -> Option<[CodeBlock; 2]> {
        let inner = self.compile_alone(|builder, isa| wrappers::inner(builder, isa, shape))?;
        let outer = self.compile_alone(|builder, isa| wrappers::outer(builder, isa, shape, inner.0.start))?;
        Some([outer, inner])
    }

    /// For a function that needs no tables and no linking.
    fn compile_alone(&mut self, emit: impl FnOnce(&mut FunctionBuilder, &dyn TargetIsa)) -> Option<CodeBlock> {
        self.context.clear();
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.scratch);
        emit(&mut builder, &*self.isa);
        builder.finalize(self.isa.frontend_config());
        CodeBlock::copy_of(self.context.compile(&*self.isa, &mut ControlPlane::default()).ok()?.code_buffer())
    }
}
