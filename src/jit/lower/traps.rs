//! Null checks that trap. The first access of the object makes the check, if nothing that can be seen comes before it.

use super::lowering::Lowering;
use crate::jit::ir::*;
use crate::jit::passes::MOST_TRAPS;
use crate::jit::vm::ExitReason;
use cranelift_codegen::ir::{self as clif, InstBuilder, TrapCode, types};
use rjit_runtime::installed::traps::NULL_PAGE;
use rjit_runtime::model::layout::CLASS_OFFSET;

const _: () = assert!(TrapCode::user(MOST_TRAPS as u8).is_some());

/// The index of the check that has this code.
pub fn index_of(code: TrapCode) -> Option<usize> {
    Some(usize::from(code.as_raw().get()) - 1).filter(|&index| index < MOST_TRAPS)
}

impl Lowering<'_> {
    /// As `node`. `rest` are those that follow it in its block.
    pub fn node_or_trap(&mut self, value: Value, rest: &[Value]) -> Option<clif::Value> {
        if matches!(self.graph[value].op, Op::Guard(_, ExitReason::NullPointer)) {
            self.trap_on_null(value, rest);
            return None;
        }
        let Some((_, code)) = self.checking.take_if(|(access, _)| *access == value) else { return self.node(value) };
        let heap = self.regions.heap;
        self.regions.heap = heap.with_trap_code(Some(code));
        let result = self.node(value);
        self.regions.heap = heap;
        result
    }

    fn trap_on_null(&mut self, guard: Value, rest: &[Value]) {
        let object = self.graph[guard].args[0];
        let scope = self.scope(self.graph[guard].state);
        self.out.traps.push(scope);
        let code = TrapCode::unwrap_user(self.out.traps.len() as u8);
        self.checking = self.first_access(object, rest).map(|access| (access, code));
        if self.checking.is_none() {
            let object = self.value(object);
            self.b.ins().load(types::I32, self.regions.heap.with_trap_code(Some(code)), object, CLASS_OFFSET.0 as i32);
        }
    }

    /// It is one instruction, which touches the object within the page that null leads to.
    fn first_access(&self, object: Value, nodes: &[Value]) -> Option<Value> {
        let graph = self.graph;
        let is_unseen = |node: &Node| {
            let only_computes = matches!(node.op, Op::Binary(_) | Op::Convert(_) | Op::Load(..) | Op::LoadElement(..));
            only_computes && node.placement() <= Placement::Pinned && !node.args.contains(&object)
        };
        let first = *nodes.iter().find(|&&value| !is_unseen(&graph[value]))?;
        let is_near = match graph[first].op {
            Op::ClassOf | Op::ArrayLength => true,
            Op::Load(field, Order::Plain | Order::Final) | Op::Store(field, Order::Plain) => {
                (field.in_vm().offset.0 as usize) < NULL_PAGE
            }
            _ => false,
        };
        (is_near && graph[first].args[0] == object && self.own_stores.is_none()).then_some(first)
    }
}
