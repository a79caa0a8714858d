//! A method's machine code, fresh or saved, and how it becomes the runtime's `CompiledCode`.

use super::code_heap::CodeBlock;
use super::exits::Tables;
use super::vm::Dependencies;
use rjit_runtime::code::Pc;
use rjit_runtime::model::Body;
use rjit_runtime::model::compiled::{CompiledCode, Safepoint, Scope};

pub struct MachineCode {
    pub memory: CodeBlock,
    pub safepoints: Vec<Safepoint>,
    pub scopes: Vec<Scope>,
    pub reference_slots: Vec<i32>,
    pub tables: Tables,
}

/// What the runtime keeps for the compiler, as long as the code lives.
struct Private {
    tables: Tables,
    _memory: CodeBlock,
}

impl MachineCode {
    /// The result is ready to install, and owns the roots of the constants.
    pub fn into_compiled(self, body: &'static Body, osr: Option<Pc>, mut dependencies: Dependencies) -> CompiledCode {
        CompiledCode {
            body,
            osr,
            range: self.memory.0.clone(),
            safepoints: self.safepoints.into(),
            scopes: self.scopes.into(),
            reference_slots: self.reference_slots.into(),
            constants: std::mem::take(&mut dependencies.constants).into(),
            classes: std::mem::take(&mut dependencies.classes).into(),
            assumptions: std::mem::take(&mut dependencies.assumptions).into(),
            private: Box::new(Private { tables: self.tables, _memory: self.memory }),
            retired: false.into(),
            invalidated: false.into(),
            on_stack: false.into(),
        }
    }
}

pub fn tables(code: &CompiledCode) -> &Tables {
    &code.private.downcast_ref::<Private>().expect("this compiler made the code").tables
}
