//! What the collector needs of compiled code: polls soon enough, and a barrier for each store of a reference.

use crate::jit::ir::barriers;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

/// Unrolling and barriers add to a loop after its bound has been chosen.
const SLACK: u64 = 2;

/// Every cycle has a poll, or is a bounded loop that is cheap enough.
pub fn check_polls(graph: &Graph, cfg: &Cfg) -> Result<(), String> {
    let mut breaks_cycles = graph.by_block(false);
    for &block in &cfg.order {
        breaks_cycles[block] = graph.nodes_in(&[block]).any(|value| graph[value].op == Op::Poll);
    }
    let loops = cfg.loops();
    for found in &loops {
        for value in graph.nodes_in(&[found.header]) {
            let Op::Bounded(iterations) = graph[value].op else { continue };
            let cost = u64::from(iterations) * u64::from(graph.cost_of(&found.blocks));
            if cost > SLACK * u64::from(table::POLL_BUDGET) || !found.is_innermost(&loops) {
                return Err(format!("the loop at b{} runs too long without a poll", found.header.0));
            }
            breaks_cycles[found.header] = true;
        }
    }
    for &header in cfg.order.iter().filter(|&&block| !breaks_cycles[block] && cfg.is_reached_from_below(block)) {
        let mut passed = breaks_cycles.clone();
        let mut pending = cfg.predecessors[header].to_vec();
        while let Some(block) = pending.pop() {
            if block == header {
                return Err(format!("the loop at b{} has no poll", header.0));
            }
            if !passed[block] {
                passed[block] = true;
                pending.extend(&cfg.predecessors[block]);
            }
        }
    }
    Ok(())
}

pub fn check_barriers(graph: &Graph, cfg: &Cfg) -> Result<(), String> {
    for &block in &cfg.order {
        let nodes = &graph[block].nodes;
        for index in barriers::stores_that_need_one(graph, block) {
            let is_barrier = |&next: &Value| graph[next].op == Op::MarkCard && graph[next].args[0] == nodes[index];
            if !nodes.get(index + 1).is_some_and(is_barrier) {
                return Err(format!("{} stores a reference without a barrier", graph.name(nodes[index])));
            }
        }
    }
    Ok(())
}
