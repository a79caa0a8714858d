//! Adding nodes to the path, and the states that they exit to.

use super::builder::Builder;
use super::facts::FactKey;
use crate::jit::ir::*;
use crate::jit::vm::{Class, Constant, Known};
use rjit_runtime::code::Reg;

impl Builder<'_, '_> {
    /// Adds a node with just these operands.
    pub(super) fn append(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.graph.append(self.path.block, op, ty, args);
        self.graph[value].position = self.position();
        if op.is_cast() || op == Op::Arm || op.is_self_check() {
            self.bookkeeping += 1;
        }
        value
    }

    /// For each operand, the cast of it that the operation's contract asks for.
    pub(super) fn operands(&mut self, op: Op, ty: Type, args: &[Value]) -> Values {
        let contract = table::contract(op, ty);
        let operand = |(index, &arg): (usize, &Value)| match contract.need(index) {
            need @ (Need::Object(_) | Need::MethodId) => self.meeting(arg, need.stamp()),
            // A load that is forwarded from the store can then keep its stamp.
            Need::Stored(_) => self.refined(arg),
            _ => self.plain(arg),
        };
        args.iter().enumerate().map(operand).collect()
    }

    /// A free operation, folded or shared if possible.
    pub(super) fn pure(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let sharpest: Values = args.iter().map(|&arg| self.refined(arg)).collect();
        if let Some(folded) = fold::fold(&mut self.graph, op, ty, &sharpest) {
            return folded;
        }
        let args = self.operands(op, ty, args);
        let key = FactKey::Operation(op, args.clone());
        if let Some(shared) = self.facts.find(self.path.block, &key) {
            return shared;
        }
        let value = self.append(op, ty, &args);
        self.facts.note(self.path.block, key, value);
        value
    }

    /// An operation that stays where it is.
    pub(super) fn effect(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let args = self.operands(op, ty, args);
        let value = self.append(op, ty, &args);
        if self.graph[value].placement() == Placement::Effect {
            self.path.checkpoint = None;
        }
        self.path.memory = self.memory.after(&self.graph, value, self.path.memory);
        value
    }

    /// An operation that may exit to the checkpoint.
    pub(super) fn stateful(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let state = self.checkpoint();
        let value = self.effect(op, ty, args);
        self.graph[value].state = Some(state);
        value
    }

    /// An operation that is all that remains of its instruction, and after which an exit resumes.
    pub(super) fn completing(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let state = self.state_during(self.scopes.len() - 1);
        let value = self.effect(op, ty, args);
        self.graph[value].state = Some(state);
        value
    }

    pub(super) fn checkpoint(&mut self) -> StateId {
        let state = self.path.checkpoint.unwrap_or_else(|| self.state_before());
        self.path.checkpoint = Some(state);
        state
    }

    /// The state that runs the present instruction, which has had no effect yet.
    pub(super) fn state_before(&mut self) -> StateId {
        let flow = self.scope().flow.clone();
        self.state(self.scopes.len() - 1, flow.analysis.live(self.scope().pc))
    }

    /// Gives the block a place to which escape analysis can put off an allocation, unless it has one.
    pub(super) fn offer_checkpoint(&mut self) {
        if self.has_allocated && self.last_with_checkpoint != Some(self.path.block) {
            self.last_with_checkpoint = Some(self.path.block);
            let state = self.path.checkpoint.unwrap_or_else(|| self.state_before());
            let marker = self.append(Op::Checkpoint, Type::Void, &[]);
            self.graph[marker].state = Some(state);
            self.bookkeeping += 1;
        }
    }

    /// An allocation. One in the same block is never put off, so that needs no checkpoint.
    pub(super) fn allocate(&mut self, op: Op, args: &[Value]) -> Value {
        if !std::mem::replace(&mut self.has_allocated, true) {
            self.last_with_checkpoint = Some(self.path.block);
        }
        self.stateful(op, Type::Ref, args)
    }

    /// The frames from `depth` outwards, with these of the path's registers.
    fn state(&mut self, depth: usize, live: impl Iterator<Item = Reg>) -> StateId {
        let position = self.scopes[depth].position();
        let caller = self.scopes[depth].caller;
        let registers = live.filter_map(|register| Some((register, self.path.registers[register.index()]?))).collect();
        self.graph.new_state(State { position, registers, caller, fields: Vec::new() })
    }

    /// The state in the middle of the instruction at `depth`: what is needed after it, or by its handlers.
    pub(super) fn state_during(&mut self, depth: usize) -> StateId {
        let flow = self.scopes[depth].flow.clone();
        let pc = self.scopes[depth].pc;
        self.state(depth, flow.analysis.live_across(&flow.code, pc))
    }

    pub(super) fn object_constant(&mut self, constant: Option<Constant>) -> Value {
        match constant {
            Some(constant) => self.graph.floating(Op::Object(constant), Type::Ref),
            None => self.graph.null(),
        }
    }

    pub(super) fn known_value(&mut self, known: Known, ty: Type) -> Value {
        match known {
            Known::Number(bits) => self.graph.constant(ty, bits),
            Known::Object(constant) => self.object_constant(constant),
        }
    }

    pub(super) fn mirror(&mut self, class: Class) -> Value {
        let mirror = self.vm.mirror(class);
        self.object_constant(Some(mirror))
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<Constant> {
        if let Op::Object(constant) = self.graph[self.graph.root(value)].op { Some(constant) } else { None }
    }

    /// The class that a constant mirror stands for.
    pub(super) fn as_class(&self, mirror: Value) -> Option<Class> {
        self.as_constant(mirror)?.mirrored
    }
}
