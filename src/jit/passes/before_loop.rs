//! The code just before a loop, into which `hoist` and `range_checks` move its work.

use crate::jit::ir::cfg::Loop;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use crate::jit::vm::{ExitReason, Speculation};
use cranelift_entity::SecondaryMap;

/// The place just before a loop. A guard there exits to the loop's entry, perhaps without need; that guess is
/// then not made again.
pub struct BeforeLoop<'a> {
    pub graph: &'a mut Graph,
    pub found: &'a Loop,
    pub state: StateId,
    /// To blame for a check that has no speculation of its own.
    pub speculation: Speculation,
    frequent: f32,
    is_inside: SecondaryMap<Value, bool>,
}

impl<'a> BeforeLoop<'a> {
    pub fn new(graph: &'a mut Graph, found: &'a Loop, tuning: &Tuning) -> Option<BeforeLoop<'a>> {
        let ends_search = |node: &&Node| node.op == Op::LoopEntry || node.placement() == Placement::Effect;
        let last = graph[found.preheader].nodes.iter().map(|&value| &graph[value]).rfind(ends_search)?;
        let &Node { op: Op::LoopEntry, state: Some(state), position, .. } = last else { return None };
        let mut is_inside = graph.by_value(false);
        for &block in &found.blocks {
            for &value in graph[block].params.iter().chain(&graph[block].nodes) {
                is_inside[value] = true;
            }
        }
        let speculation = Speculation { position, reason: ExitReason::HoistedCheck };
        Some(BeforeLoop { graph, found, state, speculation, frequent: tuning.frequent, is_inside })
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.is_inside[value]
    }

    pub fn is_frequent(&self, block: Block) -> bool {
        self.graph[block].frequency >= self.frequent * self.graph[self.found.header].frequency
    }

    /// Takes in a node that has left its block in the loop.
    pub fn adopt(&mut self, value: Value) {
        self.is_inside[value] = false;
        self.graph[self.found.preheader].nodes.push(value);
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.pure(self.found.preheader, op, ty, args)
    }

    pub fn guard(&mut self, condition: Condition, speculation: Speculation) -> Value {
        self.graph.guard(self.found.preheader, condition, speculation, self.state)
    }
}
