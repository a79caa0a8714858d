//! Where an object must exist, and so where it is allocated.
//!
//! An allocation may exit, so it goes just before a node whose state lets the interpreter go on from there. Allocating
//! earlier than needed is always right. Once an object exists on one path into a merge, it must on all.

use super::uses::{Candidate, Candidates, END, Form};
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub type Placings = BTreeMap<Value, Placing>;

pub struct Placing {
    home: Block,
    /// Its home and those that it is live in, in order.
    pub blocks: Vec<Block>,
    is_live: FxHashSet<Block>,
    real_on_entry: FxHashSet<Block>,
    /// The node before which it is allocated, and that node's place.
    made_before: BTreeMap<Block, (usize, Value)>,
}

impl Placing {
    pub fn is_live_on_entry(&self, block: Block) -> bool {
        block != self.home && self.is_live.contains(&block)
    }

    pub fn is_real_on_entry(&self, block: Block) -> bool {
        self.real_on_entry.contains(&block)
    }

    pub fn is_real_at_end(&self, block: Block) -> bool {
        self.is_real_on_entry(block) || self.made_before.contains_key(&block)
    }

    pub fn made_before(&self, block: Block) -> Option<Value> {
        self.made_before.get(&block).map(|&(_, node)| node)
    }

    pub fn places(&self) -> impl Iterator<Item = Block> {
        self.made_before.keys().copied()
    }
}

enum Need {
    Before(Block, usize),
    OnEntry(Block),
}

/// None if the object must stay where it is.
pub fn find(graph: &Graph, cfg: &Cfg, candidate: &Candidate, candidates: &Candidates) -> Option<Placing> {
    let home = candidate.home;
    let handed_out = candidate.passes.iter().filter(|(_, param)| !candidates.contains_key(param));
    let escapes = candidate.escapes.iter().copied().chain(handed_out.map(|&(block, _)| (block, END)));
    if escapes.clone().any(|(block, _)| block == home) {
        return None;
    }
    let mut needs: Vec<Need> = escapes.map(|(block, index)| Need::Before(block, index)).collect();
    let blocks = cfg.between(home, candidate.blocks.iter().copied());
    let is_live = blocks.iter().copied().collect();
    let mut placing =
        Placing { home, blocks, is_live, real_on_entry: FxHashSet::default(), made_before: BTreeMap::new() };
    while let Some(need) = needs.pop() {
        let block = match need {
            Need::Before(block, _) | Need::OnEntry(block) if placing.is_real_on_entry(block) => continue,
            Need::Before(block, _) if block == home => return None,
            Need::Before(block, index) => {
                let can_resume = |&(_, &node): &(usize, &Value)| {
                    matches!(graph[node].op, Op::Checkpoint | Op::LoopEntry | Op::Guard(..) | Op::Poll)
                };
                let earlier = graph[block].nodes.iter().enumerate().take(index.saturating_add(1));
                let Some((place, &node)) = earlier.rev().find(can_resume) else {
                    needs.push(Need::OnEntry(block));
                    continue;
                };
                let known = placing.made_before.entry(block).or_insert((place, node));
                *known = (place, node).min(*known);
                block
            }
            Need::OnEntry(block) => {
                // An index is checked against one allocation of its array.
                if matches!(candidate.form, Form::Array(..)) && cfg.predecessors[block].len() > 1 {
                    return None;
                }
                placing.real_on_entry.insert(block);
                placing.made_before.remove(&block);
                needs.extend(cfg.predecessors[block].iter().map(|&from| Need::Before(from, END)));
                block
            }
        };
        let successors = graph[block].end.successors().into_iter();
        needs.extend(successors.filter(|&next| placing.is_live_on_entry(next)).map(Need::OnEntry));
    }
    Some(placing)
}
