//! Moves work out of loops, from the innermost outwards: `hoist`, and then `range_checks`.

use super::{hoist, range_checks};
use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::memory::Versions;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use crate::jit::vm::{Reason, Site};

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let cfg = Cfg::new(graph);
    let loops = cfg.loops();
    if !loops.is_empty() {
        // No write moves, so these stay right.
        let versions = Versions::of(graph, &cfg);
        for found in &loops {
            if let Some(mut entry) = Entry::new(graph, found, tuning) {
                hoist::run(&mut entry, &versions);
                range_checks::run(&mut entry, &cfg, found.is_innermost(&loops));
            }
        }
    }
    for value in graph.nodes_in(&cfg.order).collect::<Vec<Value>>() {
        match graph[value].op {
            Op::LoopEntry => graph.remove(value),
            Op::Index | Op::Cast if graph[value].args.last().is_some_and(|&it| !graph[it].op.is_anchor()) => {
                graph.pin(value)
            }
            _ => {}
        }
    }
    graph.resolve_aliases();
    !loops.is_empty()
}

/// The place just before a loop. A guard there exits to the loop's entry, perhaps without need; its site then stops
/// speculating.
pub struct Entry<'a> {
    pub graph: &'a mut Graph,
    pub found: &'a Loop,
    pub state: StateId,
    /// To blame for a check that has no site of its own.
    pub site: Site,
    frequent: f32,
    /// By value.
    is_inside: Vec<bool>,
}

impl<'a> Entry<'a> {
    fn new(graph: &'a mut Graph, found: &'a Loop, tuning: &Tuning) -> Option<Entry<'a>> {
        let ends_search = |node: &&Node| node.op == Op::LoopEntry || node.placement() == Placement::Effect;
        let last = graph[found.preheader].nodes.iter().map(|&value| &graph[value]).rfind(ends_search)?;
        let &Node { op: Op::LoopEntry, state: Some(state), position, .. } = last else { return None };
        let mut is_inside = vec![false; graph.nodes.len()];
        for &block in &found.blocks {
            graph[block].params.iter().chain(&graph[block].nodes).for_each(|value| is_inside[value.index()] = true);
        }
        let site = Site { position, reason: Reason::HoistedCheck };
        Some(Entry { graph, found, state, site, frequent: tuning.frequent, is_inside })
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.is_inside.get(value.index()) != Some(&true)
    }

    pub fn is_frequent(&self, block: Block) -> bool {
        self.graph[block].frequency >= self.frequent * self.graph[self.found.header].frequency
    }

    /// Takes in a node that has left its block in the loop.
    pub fn adopt(&mut self, value: Value) {
        self.is_inside[value.index()] = false;
        self.graph[self.found.preheader].nodes.push(value);
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.pure(self.found.preheader, op, ty, args)
    }

    pub fn guard(&mut self, condition: Condition, site: Site) -> Value {
        self.graph.guard(self.found.preheader, condition, site, self.state)
    }
}
