//! Proves that an access which was removed or moved would have found the value that took its place.
//!
//! It searches the control flow itself, and so does not trust the versions of `memory` that led to the claim.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::memory::{Address, Ages};
use crate::jit::ir::*;
use rustc_hash::FxHashSet;

pub fn check(graph: &Graph, cfg: &Cfg) -> Result<(), String> {
    let ages = Ages::of(graph, cfg);
    for &block in &cfg.order {
        for (index, &claim) in graph[block].nodes.iter().enumerate() {
            if let (Op::Claim(..), Some(address)) = (graph[claim].op, Address::of(graph, claim)) {
                let held = graph.root(graph[claim].args[graph[claim].args.len() - 1]);
                prove(graph, cfg, &ages, (block, index), address, held).map_err(|doubt| {
                    format!("{} claims that memory holds {}, but {doubt}", graph.name(claim), graph.name(held))
                })?;
            }
        }
    }
    Ok(())
}

/// Going back from a place in a block, every path must meet a witness before it meets a write.
fn prove(
    graph: &Graph,
    cfg: &Cfg,
    ages: &Ages,
    from: (Block, usize),
    address: Address,
    held: Value,
) -> Result<(), String> {
    let mut pending = vec![from];
    let mut seen = FxHashSet::default();
    while let Some((block, count)) = pending.pop() {
        let matters = |value: Value| is_witness(graph, value, address, held) || ages.may_change(graph, value, address);
        match graph[block].nodes[..count].iter().copied().rfind(|&value| matters(value)) {
            Some(value) if is_witness(graph, value, address, held) => {}
            Some(value) => return Err(format!("{} may have changed it", graph.name(value))),
            None if block == ENTRY => return Err("nothing on some path shows that".into()),
            None => {
                for &from in &cfg.predecessors[block] {
                    if seen.insert(from) {
                        pending.push((from, graph[from].nodes.len()));
                    }
                }
            }
        }
    }
    Ok(())
}

/// Whether the address holds the value just after this node.
fn is_witness(graph: &Graph, value: Value, address: Address, held: Value) -> bool {
    let node = &graph[value];
    if node.op.is_allocation() {
        return graph.root(address.object) == value && graph[held].op == Op::Const(0);
    }
    let is_same = Address::of(graph, value).is_some_and(|other| other.key(graph) == address.key(graph));
    is_same
        && (value == held || node.ty == Type::Void && node.args.last().is_some_and(|&last| graph.root(last) == held))
}
