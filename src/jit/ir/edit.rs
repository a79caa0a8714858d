//! The changes that passes make to a graph, each of which keeps its rules.

use super::cfg::Cfg;
use super::graph::*;
use super::memory::Address;
use super::op::*;
use crate::jit::vm::Position;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

impl Graph {
    /// Makes `value` stand for `other`, whose stamp implies its own, until `resolve_aliases` rewrites its uses.
    pub fn alias(&mut self, value: Value, other: Value) {
        self.rewrite(value, Op::Alias, &[other]);
    }

    /// Replaces a node by a value that equals it. If that has a blunter stamp, the node stays as a cast of it, pinned
    /// where the two are known to be equal: elsewhere the other value may not have the stamp.
    pub fn replace(&mut self, value: Value, equal: Value) {
        let equal = self.resolve(equal);
        if self[equal].stamp.implies(self[value].stamp) {
            self.alias(value, equal);
        } else {
            self.rewrite(value, Op::Vouched, &[equal]);
        }
    }

    pub fn remove(&mut self, value: Value) {
        self.rewrite(value, Op::Removed, &[]);
    }

    fn rewrite(&mut self, value: Value, op: Op, args: &[Value]) {
        let node = &mut self[value];
        node.op = op;
        node.args = args.into();
        node.state = None;
    }

    /// Drops a guard that cannot fail. Its casts must then be pinned.
    pub fn drop_guard(&mut self, guard: Value) {
        match self.condition_of(guard) {
            Some(Condition { test, args }) if self.checks == Checks::Beliefs => {
                self.rewrite(guard, Op::Believe(Belief::Passes(test)), &args);
            }
            _ => self.remove(guard),
        }
    }

    /// Frees a `Cast` or an `Index` from its anchor. What it says stays true where it stands.
    pub fn pin(&mut self, cast: Value) {
        let node = &mut self[cast];
        node.op = if node.op == Op::Index { Op::VouchedIndex } else { Op::Vouched };
        node.args.pop();
    }

    /// In the checking modes: a node, in no block yet, which says that the address holds the value.
    pub fn claim(&mut self, address: Address, value: Value, position: Position) -> Option<Value> {
        if self.checks == Checks::None {
            return None;
        }
        let args: Values = address.operands().into_iter().chain([value]).collect();
        let claim = self.new_node(Op::Claim(address.slot, address.order), Type::Void, &args);
        self[claim].position = position;
        Some(claim)
    }

    /// Once the verifier has proved the claims, they are left to be tested at run time, or dropped.
    pub fn settle_claims(&mut self) {
        for node in self.nodes.values_mut() {
            if let Op::Claim(slot, order) = node.op {
                let is_tested = self.checks == Checks::Beliefs;
                node.op = if is_tested { Op::Believe(Belief::Holds(slot, order)) } else { Op::Removed };
            }
        }
        self.resolve_aliases();
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].op == Op::Alias {
            value = self[value].args[0];
        }
        value
    }

    /// Brings one node's operands up to date.
    pub fn resolve_operands(&mut self, value: Value) {
        for index in 0..self[value].args.len() {
            self[value].args[index] = self.resolve(self[value].args[index]);
        }
    }

    /// Also takes aliases and `Removed` nodes out of their blocks.
    pub fn resolve_aliases(&mut self) {
        let targets: PrimaryMap<Value, Value> = self.nodes.keys().map(|value| self.resolve(value)).collect();
        for arg in self.nodes.values_mut().flat_map(|node| &mut node.args) {
            *arg = targets[*arg];
        }
        for state in self.states.values_mut() {
            for (_, value) in &mut state.registers {
                *value = targets[*value];
            }
            for field in &mut state.fields {
                field.value = targets[field.value];
            }
        }
        for block in self.blocks.values_mut() {
            for arg in block.end.args_mut() {
                *arg = targets[*arg];
            }
            block.nodes.retain(|&node| !matches!(self.nodes[node].op, Op::Alias | Op::Removed));
        }
    }

    /// Drops the parameters for which `keep` is false, with the arguments passed for them.
    pub fn retain_params(&mut self, cfg: &Cfg, block: Block, keep: &[bool]) {
        let retain = |values: &mut Vec<Value>| {
            let mut keep = keep.iter();
            values.retain(|_| keep.next() == Some(&true));
        };
        retain(&mut self[block].params);
        for &from in &cfg.predecessors[block] {
            if let End::Jump(_, args) = &mut self[from].end {
                retain(args);
            }
        }
    }
}

/// From values to those that stand for them in a copy of their code.
#[derive(Default)]
pub struct Renaming(FxHashMap<Value, Value>);

impl Renaming {
    pub fn new(from: &[Value], to: &[Value]) -> Renaming {
        Renaming(from.iter().copied().zip(to.iter().copied()).collect())
    }

    pub fn insert(&mut self, from: Value, to: Value) {
        self.0.insert(from, to);
    }

    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// A copy of the state and its callers, with the new names.
    pub fn state(&self, graph: &mut Graph, state: StateId) -> StateId {
        let mut copy = graph[state].clone();
        for (_, value) in &mut copy.registers {
            *value = self.of(*value);
        }
        for field in &mut copy.fields {
            field.value = self.of(field.value);
        }
        copy.caller = copy.caller.map(|caller| self.state(graph, caller));
        graph.new_state(copy)
    }

    /// Appends a copy of the node, which stands for it from now on.
    pub fn copy(&mut self, graph: &mut Graph, block: Block, value: Value) -> Value {
        let mut node = graph[value].clone();
        for arg in &mut node.args {
            *arg = self.of(*arg);
        }
        node.state = node.state.map(|state| self.state(graph, state));
        let copy = graph.add(node);
        graph[block].nodes.push(copy);
        self.insert(value, copy);
        copy
    }
}
