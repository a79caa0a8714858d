//! Adds the collector's barriers. It comes last of all that moves nodes, since it relies on where the safepoints are.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

pub fn run(graph: &mut Graph) -> bool {
    for block in Cfg::new(graph).order {
        for index in barriers::stores_that_need_one(graph, block).into_iter().rev() {
            let barrier = graph.new_node(Op::MarkCard, Type::Void, &[graph[block].nodes[index]]);
            graph[block].nodes.insert(index + 1, barrier);
        }
    }
    graph.stage = Stage::Barriers;
    true
}
