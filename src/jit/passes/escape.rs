//! Scalar replacement: an object that is only read, written and named in states becomes the values of its fields.
//! An exit makes it after all.
//!
//! Nothing else can have such an object, so no other access touches its fields, and no other thread sees their order.
//! An access that has the allocation itself as its operand names a field of its class, by the access's contract. One
//! that comes through a cast counts as an escape.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::Field;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

struct Candidate {
    home: Block,
    fields: Vec<Field>,
    /// Those that mention it.
    blocks: Vec<Block>,
}

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let candidates = find_candidates(graph, &cfg);
    for (&object, candidate) in &candidates {
        replace(graph, &cfg, object, candidate);
    }
    graph.resolve_aliases();
    !candidates.is_empty()
}

fn find_candidates(graph: &Graph, cfg: &Cfg) -> BTreeMap<Value, Candidate> {
    let mut candidates = BTreeMap::new();
    for &home in &cfg.order {
        for &value in &graph[home].nodes {
            if matches!(graph[value].op, Op::New(class) if class.is_plain()) {
                candidates.insert(value, Candidate { home, fields: Vec::new(), blocks: Vec::new() });
            }
        }
    }
    for &block in &cfg.order {
        let nodes = graph[block].nodes.iter().map(|&value| &graph[value]);
        let end = &graph[block].end;
        let users = nodes.map(|node| (Some(node.op), node.args.as_slice(), node.state));
        for (op, args, state) in users.chain([(None, end.args(), end.state())]) {
            if candidates.is_empty() {
                return candidates;
            }
            for (index, used) in args.iter().copied().chain(graph.state_values(state)).enumerate() {
                let Some(candidate) = candidates.get_mut(&used) else { continue };
                if candidate.blocks.last() != Some(&block) {
                    candidate.blocks.push(block);
                }
                match op {
                    _ if index >= args.len() => {}
                    Some(Op::Load(field, _) | Op::Store(field, _)) if index == 0 => {
                        if !candidate.fields.contains(&field) {
                            candidate.fields.push(field);
                        }
                    }
                    Some(Op::KeepAlive | Op::Believe(_)) => {}
                    _ => {
                        candidates.remove(&used);
                    }
                }
            }
        }
    }
    candidates
}

fn replace(graph: &mut Graph, cfg: &Cfg, object: Value, candidate: &Candidate) {
    let Op::New(class) = graph[object].op else { return };
    let mut at_end: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
    let mut merges = Vec::new();
    for block in cfg.between(candidate.home, candidate.blocks.iter().copied()) {
        let fields = candidate.fields.iter();
        let values = match cfg.predecessors[block].as_slice() {
            _ if block == candidate.home => fields.map(|field| graph.constant(field.ty().into(), 0)).collect(),
            [only] => at_end[only].clone(),
            _ => {
                merges.push(block);
                fields.map(|field| graph.new_param(block, field.ty().into(), Stamp::stored(field.ty()))).collect()
            }
        };
        let mut contents = Contents { object, fields: &candidate.fields, values, described: None };
        contents.follow(graph, block);
        at_end.insert(block, contents.values);
    }
    for from in merges.iter().flat_map(|&block| &cfg.predecessors[block]) {
        if let End::Jump(_, args) = &mut graph[*from].end {
            args.extend(&at_end[from]);
        }
    }
    graph[candidate.home].nodes.retain(|&value| value != object);
    graph[object].op = Op::Virtual(class);
    graph[object].state = None;
}

/// What an object's fields hold at some place.
struct Contents<'a> {
    object: Value,
    fields: &'a [Field],
    values: Vec<Value>,
    /// The last state that was given these values, and its copy. Nodes that share a state go on sharing one.
    described: Option<(StateId, StateId)>,
}

impl Contents<'_> {
    fn follow(&mut self, graph: &mut Graph, block: Block) {
        for value in std::mem::take(&mut graph[block].nodes) {
            graph[block].nodes.push(value);
            let Node { op, ref args, state, .. } = graph[value];
            let position = |field: Field| self.fields.iter().position(|&known| known == field);
            match op {
                _ if !args.contains(&self.object) => {
                    graph[value].state = state.map(|state| self.describe(graph, state))
                }
                Op::Load(field, _) if let Some(position) = position(field) => {
                    graph.replace(value, self.values[position])
                }
                Op::Store(field, _) if let Some(position) = position(field) => {
                    self.values[position] = args[1];
                    self.described = None;
                    graph.remove(value);
                }
                // No one can see the object go, but they can see what only it holds.
                Op::KeepAlive => {
                    for &held in &self.values {
                        if graph[held].ty == Type::Ref {
                            graph.append(block, Op::KeepAlive, Type::Void, &[held]);
                        }
                    }
                    graph.remove(value);
                }
                _ => graph.remove(value),
            }
        }
        if let End::Exit { state, speculation, exception } = graph[block].end {
            graph[block].end = End::Exit { state: self.describe(graph, state), speculation, exception };
        }
    }

    /// The state with the object's fields, if it mentions the object.
    fn describe(&mut self, graph: &mut Graph, state: StateId) -> StateId {
        match self.described {
            Some((original, copy)) if original == state => return copy,
            _ if !graph.state_values(Some(state)).any(|value| value == self.object) => return state,
            _ => {}
        }
        let mut copy = graph[state].clone();
        for (&field, &value) in self.fields.iter().zip(&self.values) {
            copy.fields.push(VirtualField { object: self.object, field, value });
        }
        let copy = graph.new_state(copy);
        self.described = Some((state, copy));
        copy
    }
}
