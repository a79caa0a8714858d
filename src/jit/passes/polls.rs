//! Drops the polls at a method's returns where little work lies between them and others. Every call polls as it enters.
//!
//! Loops alone do not bound the time between polls: a deep recursion may do its work on the way out.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

/// What a frame may cost without a poll of its own. Tens of thousands of them may return in a row.
const LITTLE: u32 = 400;
/// A callee that does more than little has polled itself.
const CALL: u32 = 32;

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    // By block: the most that has been done at its end since a call returned, on the paths that have not polled since.
    let mut at_end = graph.by_block(None::<u32>);
    for &block in &cfg.order {
        let mut work = cfg.predecessors[block].iter().filter_map(|&from| at_end[from]).max();
        let returns = matches!(graph[block].end, End::Return(_));
        for index in 0..graph[block].nodes.len() {
            let value = graph[block].nodes[index];
            match graph[value].op {
                Op::Poll if returns && work.is_none_or(|work| work <= LITTLE) => graph.remove(value),
                Op::Poll => work = None,
                Op::Call(..) => work = Some(work.unwrap_or(0).saturating_add(CALL)),
                _ => work = work.map(|work| work.saturating_add(cost(&graph[value]))),
            }
        }
        at_end[block] = work;
    }
    graph.resolve_aliases();
    true
}

fn cost(node: &Node) -> u32 {
    // A loop that has no poll is cheap in each iteration.
    if let Op::Bounded(iterations) = node.op { iterations.saturating_mul(CALL) } else { node.cost() }
}
