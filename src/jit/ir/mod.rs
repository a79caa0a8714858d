//! The compiler's SSA form.
//!
//! A block is a list of nodes, and takes parameters where other forms have phis. Only a `Jump` passes arguments, and
//! the targets of a `Branch` or `Switch` have no other predecessor. Constants belong to no block. A reference is always
//! an object's start, so any of them may move at a safepoint.
//!
//! What makes an operation legal is in the graph:
//! - A node's *stamp* holds wherever the node exists. A check does not change it, but yields a *cast*: a new node with
//!   a sharper stamp, which has the guard or branch arm as an operand, its *anchor*.
//! - The `table` gives what each operation needs of its operands' stamps. So a load cannot pass the check that allows
//!   it without passing its own operand.
//! - A value is only replaced by one whose stamp implies its own, so the needs of its users stay met.
//! - What a load can give is asked of `memory`, and of nothing else.
//!
//! `verify` checks all of this, and `text` prints and parses a graph.

mod answer;
pub mod barriers;
pub mod cfg;
pub mod dominators;
mod edit;
pub mod fold;
mod graph;
pub mod infer;
mod make;
pub mod memory;
mod op;
pub mod routine_table;
mod stamp;
pub mod table;
pub mod text;
pub mod verify;

pub use answer::Answer;
pub use edit::Renaming;
pub use graph::*;
pub use op::*;
pub use stamp::*;
pub use table::{Access, Control, Need, Placement};
