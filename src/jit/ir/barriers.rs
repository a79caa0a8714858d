//! Which stores the collector must be told about: those that may put an object into an old one.

use super::graph::*;
use super::op::*;
use super::table::Control;
use rjit_runtime::classfile::BasicType;

/// No object up to this size starts in the old space.
const ALWAYS_YOUNG: usize = 4096;

/// Their places among the block's nodes.
pub fn stores_that_need_one(graph: &Graph, block: Block) -> Vec<usize> {
    let mut found = Vec::new();
    // An object stays young until the next safepoint.
    let mut young = None;
    for (index, &value) in graph[block].nodes.iter().enumerate() {
        let node = &graph[value];
        if node.control() == Control::Safepoint {
            young = Some(value).filter(|_| starts_young(graph, node));
        }
        if node.op.stored_type() == Some(BasicType::Reference) {
            let stores_null = node.args.last().is_some_and(|&stored| graph.integer(stored).is_some());
            if !stores_null && young != Some(graph.root(node.args[0])) {
                found.push(index);
            }
        }
    }
    found
}

fn starts_young(graph: &Graph, node: &Node) -> bool {
    let size = match node.op {
        Op::New(class) => Some(class.size(0)),
        Op::NewArray(class) => graph.integer(node.args[0]).map(|length| class.size(length as u32 as usize)),
        _ => None,
    };
    size.is_some_and(|size| size <= ALWAYS_YOUNG)
}
