//! Moves what does not change in a loop to just before it.
//!
//! A hoisted guard exits at the loop's entry, perhaps without need; its site then stops speculating. A load may rely
//! on any earlier test of its operands or of what they stand for, so it stays in the loop if such a test does.

use crate::jit::ir::cfg::Loop;
use crate::jit::ir::*;
use rustc_hash::FxHashSet;

/// Blocks that run in fewer of the iterations keep their work.
const FREQUENT: f32 = 0.25;

pub struct Hoister<'a> {
    pub graph: &'a mut Graph,
    pub found: &'a Loop,
    /// To blame for a check that has no site of its own.
    pub site: Site,
    state: StateId,
    inside: Vec<bool>,
}

impl<'a> Hoister<'a> {
    pub fn new(graph: &'a mut Graph, found: &'a Loop) -> Option<Hoister<'a>> {
        let entry = graph[found.preheader].nodes.iter().rev().find(|&&value| !graph[value].op.is_always_safe())?;
        let Node { op: Op::LoopEntry(site), state: Some(state), .. } = graph[*entry] else { return None };
        let mut inside = vec![false; graph.nodes.len()];
        for &block in &found.blocks {
            graph[block].params.iter().chain(&graph[block].nodes).for_each(|value| inside[value.index()] = true);
        }
        Some(Hoister { graph, found, site, state, inside })
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.inside.get(value.index()) != Some(&true)
    }

    pub fn is_frequent(&self, block: Block) -> bool {
        self.graph[block].frequency >= FREQUENT * self.graph[self.found.header].frequency
    }

    /// Adds a node before the loop.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let state = matches!(op, Op::Guard(..)).then_some(self.state);
        fold::fold(self.graph, op, ty, args)
            .unwrap_or_else(|| self.graph.append(self.found.preheader, op, ty, args, state))
    }

    pub fn hoist_invariants(&mut self) {
        let ops =
            || self.found.blocks.iter().flat_map(|&block| &self.graph[block].nodes).map(|&value| self.graph[value].op);
        let clobbered = ops().any(Op::clobbers_memory);
        let stores: Vec<Op> = ops().filter(|op| matches!(op, Op::Store(..) | Op::StoreElement(_))).collect();
        let mut tested = Vec::new();
        for &block in &self.found.blocks {
            for value in std::mem::take(&mut self.graph[block].nodes) {
                let node = &self.graph[value];
                let unprotected = || !self.may_rely_on(&node.args, &tested);
                let movable = match node.op {
                    _ if !self.is_frequent(block) || !node.args.iter().all(|&arg| self.is_invariant(arg)) => false,
                    Op::Guard(.., site) => site.reason != Reason::Rare,
                    Op::Load(place, Order::Plain) => {
                        !clobbered && !stores.contains(&Op::Store(place, Order::Plain)) && unprotected()
                    }
                    Op::LoadElement(ty) => !clobbered && !stores.contains(&Op::StoreElement(ty)) && unprotected(),
                    op => op.is_always_safe() || op.effect() == Effect::None && unprotected(),
                };
                if movable {
                    self.inside[value.index()] = false;
                    self.graph[value].state = self.graph[value].state.and(Some(self.state));
                } else if let (Op::Guard(..), Some(condition)) = (node.op, self.graph.condition_of(value)) {
                    self.note_subjects(condition, &mut tested);
                }
                self.graph[if movable { self.found.preheader } else { block }].nodes.push(value);
            }
            if let End::Branch(condition, _) = self.graph[block].end {
                self.note_subjects(condition, &mut tested);
            }
        }
    }

    /// A choice between references has the types of those it chooses from, and a class id has its object's.
    fn may_rely_on(&self, operands: &[Value], tested: &[Value]) -> bool {
        let (mut pending, mut seen) = (operands.to_vec(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if tested.contains(&value) {
                return true;
            }
            let node = &self.graph[value];
            match node.op {
                Op::Select(..) if node.ty == Type::Ref && seen.insert(value) => pending.extend(&node.args[2..]),
                Op::ClassOf => pending.push(node.args[0]),
                _ => {}
            }
        }
        false
    }

    /// The values that the builder may have learnt about from a condition.
    fn note_subjects(&self, Condition { test, args, .. }: Condition, tested: &mut Vec<Value>) {
        match test {
            Test::Below => tested.push(args[0]),
            Test::Equal => {
                for arg in args.into_iter().filter(|&arg| !self.graph.is_floating(arg)) {
                    tested.push(arg);
                    tested.extend(
                        self.graph[arg]
                            .args
                            .first()
                            .filter(|_| matches!(self.graph[arg].op, Op::ClassOf | Op::InstanceOf(..))),
                    );
                }
            }
            Test::Less | Test::LessOrEqual => {}
        }
    }
}
