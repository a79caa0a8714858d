//! A method's machine code, fresh or saved, and how it becomes the runtime's `CompiledCode`.

use super::code_heap::CodeBlock;
use super::exits::{Tables, exact};
use super::vm::Dependencies;
use super::vm::surveys::Survey;
use rjit_runtime::code::Pc;
use rjit_runtime::model::Body;
use rjit_runtime::model::compiled::{CompiledCode, DirectCall, SavedRegister};
use rjit_runtime::model::frame_maps::FrameMaps;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Instant;

pub struct MachineCode {
    pub memory: CodeBlock,
    pub frames: FrameMaps,
    pub bodies: Vec<&'static Body>,
    pub direct_calls: Vec<DirectCall>,
    pub saved_registers: Vec<SavedRegister>,
    pub inline_caches: u32,
    pub tables: Tables,
}

/// Where code stands on its way to a second compilation.
#[derive(Clone)]
pub enum Tier {
    /// It is compiled again if it stays hot.
    First,
    Surveying(Arc<Survey>),
    /// It is a second compilation, or has nothing to gain from one.
    Last,
}

/// What the runtime keeps for the compiler, as long as the code lives.
pub struct Private {
    pub tables: Tables,
    pub tier: Tier,
    pub installed: Instant,
    /// How often a thread has been found in it.
    pub samples: AtomicU32,
    _memory: CodeBlock,
}

impl MachineCode {
    /// The result is ready to install, and owns the roots of the constants.
    pub fn into_compiled(
        self,
        body: &'static Body,
        osr: Option<Pc>,
        tier: Tier,
        mut dependencies: Dependencies,
    ) -> CompiledCode {
        CompiledCode {
            body,
            osr,
            range: self.memory.0.clone(),
            frames: self.frames,
            bodies: exact(self.bodies),
            direct_calls: exact(self.direct_calls),
            saved_registers: exact(self.saved_registers),
            inline_caches: self.inline_caches,
            constants: exact(std::mem::take(&mut dependencies.constants)),
            classes: exact(std::mem::take(&mut dependencies.classes)),
            assumptions: exact(std::mem::take(&mut dependencies.assumptions)),
            regime: dependencies.regime,
            private: Box::new(Private {
                tables: self.tables,
                tier,
                installed: Instant::now(),
                samples: 0.into(),
                _memory: self.memory,
            }),
            retired: false.into(),
            invalidated: false.into(),
            on_stack: false.into(),
        }
    }
}

pub fn private(code: &CompiledCode) -> &Private {
    code.private.downcast_ref().expect("this compiler made the code")
}
