//! The dominator tree, of a finished graph or of one that is still growing.
//!
//! Blocks are numbers here. The entry is 0, and a dominator's number is below its block's: so it is with the order in
//! which the builder makes blocks, and with reverse postorder.

use std::ops::Range;

#[derive(Clone, Copy, Default)]
struct Links {
    parent: u32,
    /// A farther ancestor, as in Myers's random-access stack, so that any is reached in logarithmic time.
    skip: u32,
    depth: u32,
}

pub struct DominatorTree(Vec<Links>);

/// The entry alone.
impl Default for DominatorTree {
    fn default() -> DominatorTree {
        DominatorTree(vec![Links::default()])
    }
}

impl DominatorTree {
    /// For `count` blocks in reverse postorder. The edges that close no cycle give the whole answer, unless a loop has
    /// several ways in: then blocks move up the tree until each one's parent dominates all its predecessors.
    pub fn of<P: Iterator<Item = usize>>(count: usize, predecessors: impl Fn(usize) -> P) -> DominatorTree {
        let mut tree = DominatorTree::default();
        tree.0.reserve(count);
        for block in 1..count {
            tree.add(tree.common(predecessors(block).filter(|&from| from < block)));
        }
        let is_settled = |tree: &DominatorTree| {
            (1..count).all(|block| predecessors(block).all(|from| tree.dominates(tree.parent(block), from)))
        };
        while !is_settled(&tree) {
            let earlier = std::mem::take(&mut tree);
            for block in 1..count {
                tree.add(earlier.common(predecessors(block)));
            }
        }
        tree
    }

    /// Adds the block with the next number.
    pub fn add(&mut self, parent: usize) {
        let near = self.0[parent];
        let middle = self.0[near.skip as usize];
        let far = self.0[middle.skip as usize];
        let parent = parent as u32;
        let skip = if near.depth - middle.depth == middle.depth - far.depth { middle.skip } else { parent };
        self.0.push(Links { parent, skip, depth: near.depth + 1 });
    }

    pub fn parent(&self, block: usize) -> usize {
        self.0[block].parent as usize
    }

    /// The nearest of the block and its dominators whose number is not above `other`.
    fn climb(&self, mut block: usize, other: usize) -> usize {
        while block > other {
            let Links { parent, skip, .. } = self.0[block];
            block = if skip as usize >= other { skip as usize } else { parent as usize };
        }
        block
    }

    pub fn dominates(&self, dominator: usize, block: usize) -> bool {
        self.climb(block, dominator) == dominator
    }

    /// The nearest block that dominates all of these.
    pub fn common(&self, mut blocks: impl Iterator<Item = usize>) -> usize {
        let mut common = blocks.next().unwrap_or(0);
        for mut block in blocks {
            while common != block {
                common = self.climb(common, block);
                block = self.climb(block, common);
            }
        }
        common
    }

    /// For each block, where those that it dominates lie in a preorder of the tree. It comes first itself, so these
    /// tell dominance in constant time.
    pub fn preorder_ranges(&self) -> Vec<Range<u32>> {
        let count = self.0.len();
        let mut sizes = vec![1; count];
        for block in (1..count).rev() {
            sizes[self.parent(block)] += sizes[block];
        }
        // Each range grows as its block's children are given theirs.
        let mut ranges = vec![0..1; count];
        for (block, size) in sizes.into_iter().enumerate().skip(1) {
            let parent = self.parent(block);
            let start = ranges[parent].end;
            ranges[parent].end += size;
            ranges[block] = start..start + 1;
        }
        ranges
    }
}
