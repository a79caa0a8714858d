//! Keeps out of a loop what the graph computes before it.
//!
//! Cranelift sinks each computation to its first use, and only hoists it out of a loop again until it has met a block outside
//! that loop, such as an exit. So each way into a loop uses those values itself, by storing them where nothing reads them.

use super::lowering::Lowering;
use crate::jit::exits::Area;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A use in a smaller share of a loop's iterations may as well do the work, unless it runs as often as the loop starts.
const FREQUENT: f32 = 0.1;
/// Of the largest value.
const WORDS: u32 = 2;

/// By the block that enters a loop: the values from before it that it uses, unless an earlier loop has them already.
pub fn find(graph: &Graph, cfg: &Cfg) -> FxHashMap<Block, BTreeSet<Value>> {
    let mut found: FxHashMap<Block, BTreeSet<Value>> = FxHashMap::default();
    let mut is_inside = graph.by_value(false);
    let mut outer: Vec<(Block, BTreeSet<Value>)> = Vec::new();
    for cycle in cfg.loops().iter().rev() {
        for value in graph.nodes_in(&cycle.blocks) {
            is_inside[value] = true;
        }
        outer.retain(|&(header, _)| cfg.dominates(header, cycle.header));
        let is_new = |value: &Value| !is_inside[*value] && !outer.iter().any(|(_, values)| values.contains(value));
        let least = (FREQUENT * graph[cycle.header].frequency).min(graph[cycle.preheader].frequency);
        let blocks = cycle.blocks.iter().map(|&block| &graph[block]).filter(|block| block.frequency >= least);
        let uses =
            blocks.flat_map(|block| block.nodes.iter().flat_map(|&node| &graph[node].args).chain(block.end.args()));
        let is_computed = |value: &Value| graph[*value].op != Op::Param && !graph[*value].args.is_empty();
        let values: BTreeSet<Value> = uses.copied().filter(is_computed).filter(is_new).collect();
        for value in graph.nodes_in(&cycle.blocks) {
            is_inside[value] = false;
        }
        found.insert(cycle.preheader, values.clone());
        outer.push((cycle.header, values));
    }
    found
}

impl Lowering<'_> {
    /// Makes Cranelift compute the values by here.
    pub fn compute_now(&mut self, values: &BTreeSet<Value>) {
        let mut word = 0;
        for &value in values {
            let Some(result) = self.values[value] else { continue };
            let function = &self.b.func.dfg;
            let Some(opcode) = function.value_def(result).inst().map(|inst| function.insts[inst].opcode()) else {
                continue;
            };
            if opcode.can_load() || opcode.is_call() {
                continue;
            }
            // Cranelift drops a store that the next one overwrites.
            word = WORDS - word;
            self.save(Area::Scratch, word, result);
            self.scratch_words = self.scratch_words.max(2 * WORDS);
        }
    }
}
