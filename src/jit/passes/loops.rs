//! Moves work out of loops, from the innermost outwards: `hoist`, and then `range_checks`.

use super::before_loop::BeforeLoop;
use super::{hoist, range_checks};
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::memory::Versions;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let cfg = Cfg::new(graph);
    let loops = cfg.loops();
    if !loops.is_empty() {
        // No write moves, so these stay right.
        let versions = Versions::of(graph, &cfg);
        for found in &loops {
            if let Some(mut before) = BeforeLoop::new(graph, found, tuning) {
                hoist::run(&mut before, &versions);
                range_checks::run(&mut before, &cfg, &loops);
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
