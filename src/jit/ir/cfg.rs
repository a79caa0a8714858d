//! The shape of control flow: order, predecessors, dominators and loops. The blocks are those of a graph, or the
//! builder's regions of register code.

use super::dominators::DominatorTree;
use super::graph::{Block, Condition, End, Graph, filled_map};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::ops::Range;

const UNREACHABLE: u32 = u32::MAX;

pub struct Cfg<B: EntityRef = Block> {
    /// The blocks that block 0 reaches, in reverse postorder: each comes before its successors unless that closes a
    /// cycle.
    pub order: Vec<B>,
    pub predecessors: SecondaryMap<B, SmallVec<[B; 2]>>,
    position: SecondaryMap<B, u32>,
    /// Most passes never ask.
    dominance: OnceCell<Dominance>,
}

/// Blocks are named by their positions in the order.
struct Dominance {
    tree: DominatorTree,
    dominated: Vec<Range<u32>>,
}

/// A natural loop with one way in.
pub struct Loop {
    pub header: Block,
    pub preheader: Block,
    pub latches: Vec<Block>,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
}

impl Loop {
    pub fn is_innermost(&self, all: &[Loop]) -> bool {
        all.iter().all(|other| other.header == self.header || !self.blocks.contains(&other.header))
    }
}

fn reverse_postorder<B: EntityRef, S: Iterator<Item = B>>(count: usize, successors: impl Fn(B) -> S) -> Vec<B> {
    let entry = B::new(0);
    let mut seen = filled_map(count, false);
    seen[entry] = true;
    let mut order = Vec::new();
    let mut stack = vec![(entry, successors(entry))];
    while let Some((block, rest)) = stack.last_mut() {
        match rest.next() {
            Some(next) if seen[next] => {}
            Some(next) => {
                seen[next] = true;
                stack.push((next, successors(next)));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

impl<B: EntityRef> Cfg<B> {
    /// Where the order leaves a choice, a block's earlier successors come first.
    pub fn from_edges<S: DoubleEndedIterator<Item = B>>(count: usize, successors: impl Fn(B) -> S) -> Cfg<B> {
        let order = reverse_postorder(count, |block| successors(block).rev());
        let mut predecessors = filled_map(count, SmallVec::new());
        let mut position = filled_map(count, UNREACHABLE);
        for (index, &block) in (0..).zip(&order) {
            position[block] = index;
            for next in successors(block) {
                predecessors[next].push(block);
            }
        }
        Cfg { order, predecessors, position, dominance: OnceCell::new() }
    }

    pub fn position(&self, block: B) -> usize {
        self.position[block] as usize
    }

    /// The predecessors whose edges to the block close a cycle.
    pub fn latches(&self, block: B) -> impl Iterator<Item = B> {
        self.predecessors[block].iter().copied().filter(move |&from| self.position(from) >= self.position(block))
    }

    pub fn is_reached_from_below(&self, block: B) -> bool {
        self.latches(block).next().is_some()
    }

    /// `top`, and the blocks that lead to one of `ends` without passing it, in order.
    pub fn between(&self, top: B, ends: impl IntoIterator<Item = B>) -> Vec<B> {
        let mut is_inside = filled_map(self.position.keys().len(), false);
        is_inside[top] = true;
        let mut pending = Vec::from_iter(ends);
        while let Some(block) = pending.pop() {
            if !is_inside[block] {
                is_inside[block] = true;
                pending.extend(&self.predecessors[block]);
            }
        }
        self.order.iter().copied().filter(|&block| is_inside[block]).collect()
    }

    /// The blocks of the natural loop with this header, in order. If the loop has a way in that avoids the header, they
    /// start with the entry instead.
    pub fn natural_loop(&self, header: B) -> Option<Vec<B>> {
        self.is_reached_from_below(header).then(|| self.between(header, self.latches(header)))
    }

    fn dominance(&self) -> &Dominance {
        self.dominance.get_or_init(|| {
            let predecessors =
                |index: usize| self.predecessors[self.order[index]].iter().map(|&from| self.position(from));
            let tree = DominatorTree::of(self.order.len(), predecessors);
            Dominance { dominated: tree.preorder_ranges(), tree }
        })
    }

    /// The immediate dominator. The entry is its own.
    pub fn dominator(&self, block: B) -> B {
        self.order[self.dominance().tree.parent(self.position(block))]
    }

    /// False if either is unreachable.
    pub fn dominates(&self, dominator: B, block: B) -> bool {
        let dominated = &self.dominance().dominated;
        match (dominated.get(self.position(dominator)), dominated.get(self.position(block))) {
            (Some(outer), Some(inner)) => outer.contains(&inner.start),
            _ => false,
        }
    }
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        Cfg::from_edges(graph.blocks.len(), |block: Block| graph[block].end.successors().into_iter())
    }

    /// The condition that holds in a target of a branch.
    pub fn condition_at(&self, graph: &Graph, block: Block) -> Option<Condition> {
        let &[from] = self.predecessors[block].as_slice() else { return None };
        let End::Branch(condition, [then, _]) = graph[from].end else { return None };
        Some(if block == then { condition } else { !condition })
    }

    /// Inner loops come first.
    pub fn loops(&self) -> Vec<Loop> {
        self.order.iter().rev().filter_map(|&header| self.loop_at(header)).collect()
    }

    fn loop_at(&self, header: Block) -> Option<Loop> {
        let blocks = self.natural_loop(header).filter(|blocks| blocks[0] == header)?;
        let latches: Vec<Block> = self.latches(header).collect();
        // Predecessors are in order, so the ways in come before the latches.
        let predecessors = &self.predecessors[header];
        let has_one_way_in = predecessors.len() == latches.len() + 1;
        has_one_way_in.then(|| Loop { header, preheader: predecessors[0], latches, blocks })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(edges: &[Vec<Block>], target: Block, avoided: Block) -> bool {
        let mut seen = vec![avoided];
        let mut pending = vec![Block(0)];
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(&edges[block.index()]);
            }
        }
        seen[1..].contains(&target)
    }

    /// Many of the graphs have loops with several ways in.
    #[test]
    fn dominators_and_loops_match_their_definitions() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = rng.u32(2..16);
            let edges: Vec<Vec<Block>> =
                (0..count).map(|_| (0..rng.u32(1..3)).map(|_| Block(rng.u32(1..count))).collect()).collect();
            let cfg = Cfg::from_edges(edges.len(), |block: Block| edges[block.index()].iter().copied());
            for &top in &cfg.order {
                for &block in &cfg.order {
                    assert_eq!(cfg.dominates(top, block), !reaches(&edges, block, top), "{edges:?}");
                }
                let (latches, entries): (Vec<Block>, Vec<Block>) =
                    cfg.predecessors[top].iter().partition(|&&from| cfg.dominates(top, from));
                let expected = (!latches.is_empty() && entries.len() == 1).then(|| (entries[0], latches));
                assert_eq!(cfg.loop_at(top).map(|found| (found.preheader, found.latches)), expected, "{edges:?}");
            }
        }
    }
}
