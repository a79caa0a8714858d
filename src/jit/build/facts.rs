//! Finding the nodes that say something about a value: its casts, the anchors of conditions, and equal operations.
//!
//! The tables here prove nothing themselves. Each leads to a node that dominates the path, and the verifier checks what
//! that node says.

use crate::jit::ir::dominators::DominatorTree;
use crate::jit::ir::memory::{Address, Version};
use crate::jit::ir::*;
use crate::jit::vm::Class;
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(PartialEq, Eq, Hash)]
pub enum FactKey {
    /// The latest cast of a value, whose operand is the cast before it.
    Cast(Value),
    /// The guard or arm that makes a condition hold.
    Anchor(Condition),
    Operation(Op, Values),
    Load(Address, Version),
    /// The number that `valueOf` was given.
    Unboxed(Value),
}

#[derive(Default)]
pub struct Facts {
    pub dominators: DominatorTree,
    nodes: FxHashMap<FactKey, SmallVec<[(Block, Value); 1]>>,
    /// The classes in descriptors, which only steer guesses.
    pub likely: FxHashMap<Value, Class>,
    /// The constant arrays from `@Stable` fields.
    pub stable: FxHashSet<Value>,
}

impl Facts {
    /// The node is found from the rest of the block, and from those that it dominates.
    pub fn note(&mut self, block: Block, key: FactKey, value: Value) {
        self.nodes.entry(key).or_default().push((block, value));
    }

    pub fn find(&self, block: Block, key: &FactKey) -> Option<Value> {
        let (_, value) =
            self.nodes.get(key)?.iter().rfind(|&&(home, _)| self.dominators.dominates(home.index(), block.index()))?;
        Some(*value)
    }
}
