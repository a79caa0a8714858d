//! Removes the loads whose values are known, and the stores that change nothing or that nothing sees.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::memory::{Address, Version, Versions};
use crate::jit::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// With their blocks.
type Loads = SmallVec<[(Block, Value); 1]>;

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let versions = Versions::of(graph, &cfg);
    let mut loads: FxHashMap<(Address, Version), Loads> = FxHashMap::default();
    let mut changed = false;
    let mut needless = Vec::new();
    for &block in &cfg.order {
        for value in std::mem::take(&mut graph[block].nodes) {
            graph[block].nodes.push(value);
            graph.resolve_operands(value);
            let Some(address) = Address::of(graph, value) else { continue };
            let version = versions.memory.reaching(graph, versions.before[value], address);
            let earlier = loads.entry((address.key(graph), version)).or_default();
            let loaded = earlier.iter().find(|(home, _)| cfg.dominates(*home, block)).map(|(_, load)| *load);
            let stored = (graph[value].ty == Type::Void).then(|| graph[value].args[graph[value].args.len() - 1]);
            match (versions.memory.value_in(graph, version, address).or(loaded), stored) {
                (None, None) => earlier.push((block, value)),
                // No write to the address lies between, so another thread's would be a race that this one may lose.
                (Some(known), None) => {
                    claim(graph, block, value, address, known);
                    graph.replace(value, known);
                    changed = true;
                }
                // Likewise, the store may count as made before any write that races with it.
                (Some(known), Some(stored)) if graph.root(known) == graph.root(stored) => {
                    claim(graph, block, value, address, known);
                    needless.push(value);
                }
                (_, Some(_)) => {}
            }
        }
    }
    // The versions still name these stores, and rightly so until the walk is over.
    for &store in &needless {
        graph.remove(store);
    }
    for &block in &cfg.order {
        changed |= remove_overwritten(graph, block);
    }
    graph.resolve_aliases();
    changed || !needless.is_empty()
}

fn claim(graph: &mut Graph, block: Block, access: Value, address: Address, known: Value) {
    if let Some(claim) = graph.claim(address, known, graph[access].position) {
        graph[block].nodes.push(claim);
    }
}

/// A store is dead if another to its address follows, and nothing between can read it: no load of the slot, no barrier
/// after which another thread must see it, and no exit to the interpreter.
fn remove_overwritten(graph: &mut Graph, block: Block) -> bool {
    let mut overwritten: SmallVec<[Address; 8]> = SmallVec::new();
    let mut changed = false;
    for index in (0..graph[block].nodes.len()).rev() {
        let value = graph[block].nodes[index];
        match (graph[value].access(), graph[value].control()) {
            (Access::None, Control::Continues) => {}
            (Access::Reads(slot), Control::Continues) => overwritten.retain(|address| address.slot != slot),
            (Access::Writes(_), Control::Continues) => match Address::of(graph, value).map(|it| it.key(graph)) {
                Some(address) if overwritten.contains(&address) => {
                    graph.remove(value);
                    changed = true;
                }
                address => overwritten.extend(address),
            },
            _ => overwritten.clear(),
        }
    }
    changed
}
