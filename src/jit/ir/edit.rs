//! The changes that passes make to a graph, each of which keeps its rules.

use super::cfg::Cfg;
use super::memory::Address;
use super::*;
use crate::jit::vm::Position;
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
        for node in &mut self.nodes {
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
        let targets: Vec<Value> = (0..self.nodes.len() as u32).map(|index| self.resolve(Value(index))).collect();
        let resolve = |value: &mut Value| *value = targets[value.index()];
        self.nodes.iter_mut().flat_map(|node| &mut node.args).for_each(resolve);
        for state in &mut self.states {
            state.registers.iter_mut().map(|(_, value)| value).for_each(resolve);
            state.fields.iter_mut().map(|field| &mut field.value).for_each(resolve);
        }
        for block in &mut self.blocks {
            block.end.args_mut().iter_mut().for_each(resolve);
            block.nodes.retain(|node| !matches!(self.nodes[node.index()].op, Op::Alias | Op::Removed));
        }
    }

    /// Drops the parameters for which `keep` is false, with the arguments passed for them.
    pub fn retain_params(&mut self, cfg: &Cfg, block: Block, keep: &[bool]) {
        let retain = |values: &mut Vec<Value>| {
            let mut keep = keep.iter();
            values.retain(|_| keep.next() == Some(&true));
        };
        retain(&mut self[block].params);
        for &from in &cfg.predecessors[block.index()] {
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

    fn state(&self, graph: &mut Graph, state: StateId) -> StateId {
        let mut copy = graph[state].clone();
        copy.registers.iter_mut().for_each(|(_, value)| *value = self.of(*value));
        copy.fields.iter_mut().for_each(|field| field.value = self.of(field.value));
        copy.caller = copy.caller.map(|caller| self.state(graph, caller));
        graph.new_state(copy)
    }

    /// Appends a copy of the node, which stands for it from now on.
    pub fn copy(&mut self, graph: &mut Graph, block: Block, value: Value) -> Value {
        let mut node = graph[value].clone();
        node.args.iter_mut().for_each(|arg| *arg = self.of(*arg));
        node.state = node.state.map(|state| self.state(graph, state));
        let copy = graph.add(node);
        graph[block].nodes.push(copy);
        self.insert(value, copy);
        copy
    }
}
