//! The dominator tree of a graph that is still growing. A dominator is older than its block.

use crate::jit::ir::{Block, ENTRY};

#[derive(Clone, Copy)]
struct Links {
    parent: Block,
    /// A farther ancestor, as in Myers's random-access stack, so that any is reached in logarithmic time.
    skip: Block,
    depth: u32,
}

/// By block.
pub struct Dominators(Vec<Links>);

impl Default for Dominators {
    fn default() -> Dominators {
        Dominators(vec![Links { parent: ENTRY, skip: ENTRY, depth: 0 }])
    }
}

impl Dominators {
    fn links(&self, block: Block) -> Links {
        self.0[block.index()]
    }

    /// Blocks are added in the order of their numbers.
    pub fn add(&mut self, block: Block, parent: Block) {
        debug_assert_eq!(block.index(), self.0.len());
        let near = self.links(parent);
        let middle = self.links(near.skip);
        let far = self.links(middle.skip);
        let skip = if near.depth - middle.depth == middle.depth - far.depth { middle.skip } else { parent };
        self.0.push(Links { parent, skip, depth: near.depth + 1 });
    }

    /// The nearest of the block and its dominators that is no younger than `other`.
    fn climb(&self, mut block: Block, other: Block) -> Block {
        while block > other {
            let Links { parent, skip, .. } = self.links(block);
            block = if skip >= other { skip } else { parent };
        }
        block
    }

    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.climb(block, dominator) == dominator
    }

    pub fn common(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            a = self.climb(a, b);
            b = self.climb(b, a);
        }
        a
    }
}
