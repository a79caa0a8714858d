//! All that the collector needs of the program's threads, so that it can be tested without them.

use crate::thread::{RootVisitor, World};

/// Threads that stand still.
pub trait Mutators {
    fn visit_stacks(&self, visitor: &mut impl RootVisitor);
    /// The addresses of the primitive arrays that must not move, in order and each once. The stacks show them too.
    fn pinned(&self) -> Vec<usize>;
}

impl Mutators for World<'_, '_> {
    fn visit_stacks(&self, visitor: &mut impl RootVisitor) {
        self.stacks.iter().for_each(|stack| stack.visit_roots(visitor));
    }

    fn pinned(&self) -> Vec<usize> {
        let mut pinned: Vec<usize> = self.stacks.iter().flat_map(|stack| stack.pinned_arrays()).collect();
        pinned.sort_unstable();
        pinned.dedup();
        pinned
    }
}
