//! Keeps a lock that is released only to be taken again.
//!
//! Moving work into a critical section only takes away some ways in which threads may interleave. That work is short, and has
//! no exit or safepoint, whose state would not have the lock.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

/// Of the work between the two.
const HIGHEST_COST: u32 = 150;

pub fn run(graph: &mut Graph) -> bool {
    let mut changed = false;
    for block in Cfg::new(graph).order {
        // With the cost of what has followed it.
        let mut released: Option<(Value, u32)> = None;
        for index in 0..graph[block].nodes.len() {
            let value = graph[block].nodes[index];
            let locked = |node: Value| graph.root(graph[node].args[0]);
            released = match (graph[value].op, released) {
                (Op::MonitorExit, _) => Some((value, 0)),
                (Op::MonitorEnter, Some((exit, _))) if locked(exit) == locked(value) => {
                    graph.remove(exit);
                    graph.remove(value);
                    changed = true;
                    None
                }
                (_, Some((exit, cost))) if graph[value].control() == Control::Continues => {
                    Some((exit, cost + graph[value].cost())).filter(|&(_, cost)| cost <= HIGHEST_COST)
                }
                _ => None,
            };
        }
    }
    graph.resolve_aliases();
    changed
}
