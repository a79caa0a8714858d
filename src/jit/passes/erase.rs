//! Removes the casts and markers, which become no code, so that each reference has one name for the collector.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

pub fn run(graph: &mut Graph) -> bool {
    for value in graph.nodes_in(&Cfg::new(graph).order).collect::<Vec<Value>>() {
        match graph[value].op {
            op if op.is_cast() => graph.alias(value, graph[value].args[0]),
            Op::Arm | Op::Checkpoint | Op::LoopEntry | Op::Counted(_) | Op::Bounded(_) => graph.remove(value),
            _ => {}
        }
    }
    graph.resolve_aliases();
    graph.stage = Stage::Erased;
    true
}
