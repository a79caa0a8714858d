//! The shape of a graph's control flow: order, predecessors, dominators and loops.

use super::{Block, Condition, ENTRY, End, Graph};
use smallvec::SmallVec;
use std::ops::Range;

const UNREACHABLE: u32 = u32::MAX;

/// The nodes that node 0 reaches, each before its successors unless that closes a cycle.
pub fn reverse_postorder<S: IntoIterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> S) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    let mut stack = vec![(0, successors(0).into_iter())];
    seen[0] = true;
    while let Some((node, rest)) = stack.last_mut() {
        match rest.next() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => stack.push((next, successors(next).into_iter())),
            Some(_) => {}
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

pub struct Cfg {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<Block>,
    pub predecessors: Vec<SmallVec<[Block; 2]>>,
    position: Vec<u32>,
    dominator: Vec<Block>,
    /// The places of the blocks that each dominates, in a preorder of the dominator tree.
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

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let count = graph.blocks.len();
        let successors = |index: usize| graph.blocks[index].end.successors().into_iter().rev().map(Block::index);
        let order: Vec<Block> =
            reverse_postorder(count, successors).into_iter().map(|index| Block(index as u32)).collect();
        let mut cfg = Cfg {
            predecessors: vec![SmallVec::new(); count],
            position: vec![UNREACHABLE; count],
            dominator: vec![Block(UNREACHABLE); count],
            dominated: vec![0..0; count],
            order,
        };
        for (position, &block) in cfg.order.iter().enumerate() {
            cfg.position[block.index()] = position as u32;
            graph[block].end.successors().iter().for_each(|next| cfg.predecessors[next.index()].push(block));
        }
        cfg.find_dominators();
        cfg.number_dominator_tree();
        cfg
    }

    /// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
    fn find_dominators(&mut self) {
        self.dominator[0] = ENTRY;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let known = self.predecessors[block.index()]
                    .iter()
                    .filter(|from| self.dominator[from.index()].0 != UNREACHABLE);
                let dominator = known.copied().reduce(|a, b| self.common_dominator(a, b)).unwrap_or(ENTRY);
                changed |= std::mem::replace(&mut self.dominator[block.index()], dominator) != dominator;
            }
        }
    }

    fn number_dominator_tree(&mut self) {
        let mut sizes = vec![1; self.dominator.len()];
        for &block in self.order[1..].iter().rev() {
            sizes[self.dominator(block).index()] += sizes[block.index()];
        }
        // Each range grows as its block's children take their places.
        self.dominated[ENTRY.index()] = 0..1;
        for &block in &self.order[1..] {
            let parent = self.dominator(block).index();
            let start = self.dominated[parent].end;
            self.dominated[parent].end += sizes[block.index()];
            self.dominated[block.index()] = start..start + 1;
        }
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.position(a) > self.position(b) { &mut a } else { &mut b };
            *later = self.dominator[later.index()];
        }
        a
    }

    pub fn position(&self, block: Block) -> u32 {
        self.position[block.index()]
    }

    /// The immediate dominator. The entry is its own.
    pub fn dominator(&self, block: Block) -> Block {
        self.dominator[block.index()]
    }

    /// Whether an edge that closes a cycle leads to the block.
    pub fn is_reached_from_below(&self, block: Block) -> bool {
        self.predecessors[block.index()].iter().any(|&from| self.position(from) >= self.position(block))
    }

    /// The condition that holds in a target of a branch.
    pub fn condition_at(&self, graph: &Graph, block: Block) -> Option<Condition> {
        let &[from] = self.predecessors[block.index()].as_slice() else { return None };
        let End::Branch(condition, [then, _]) = graph[from].end else { return None };
        Some(if block == then { condition } else { !condition })
    }

    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.dominated[dominator.index()].contains(&self.dominated[block.index()].start)
    }

    /// Inner loops come first.
    pub fn loops(&self) -> Vec<Loop> {
        self.order.iter().rev().filter_map(|&header| self.loop_at(header)).collect()
    }

    fn loop_at(&self, header: Block) -> Option<Loop> {
        let predecessors = Some(&self.predecessors[header.index()]).filter(|all| all.len() > 1)?;
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            predecessors.iter().partition(|&&from| self.dominates(header, from));
        let ([preheader], false) = (entries.as_slice(), latches.is_empty()) else { return None };
        let mut inside = vec![false; self.position.len()];
        inside[header.index()] = true;
        let mut pending = latches.clone();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut inside[block.index()], true) {
                pending.extend(&self.predecessors[block.index()]);
            }
        }
        let blocks = self.order[self.position(header) as usize..]
            .iter()
            .copied()
            .filter(|block| inside[block.index()])
            .collect();
        Some(Loop { header, preheader: *preheader, latches, blocks })
    }
}
