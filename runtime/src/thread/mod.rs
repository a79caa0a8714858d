//! Java threads: their states, handles, monitors and stacks.
//!
//! A thread is either *running*, and may touch the heap, or *native*, and counts as stopped. Three rules keep references
//! valid, and the borrow checker holds safe code to each (`rules.rs` has the tests):
//!
//! - Whatever can reach a safepoint takes `&mut Thread`, and an `Obj` borrows its thread.
//! - A [`Handle`] has the lifetime of the scope that made it.
//! - Another thread's frames are only reached through a [`Stack`], which exists while that thread stands still.

mod access_fault;
mod activation;
pub mod arguments;
mod buffer;
pub mod call;
pub mod contention;
mod continuation;
pub mod debugged;
mod exception;
pub mod frames;
mod from_c;
pub mod frozen;
mod handle;
mod hashes;
pub mod helper;
pub mod java_thread;
mod kept;
mod limits;
mod locals;
pub mod located;
mod lock_stack;
pub mod monitor;
pub mod notices;
mod orders;
mod park;
mod patches;
mod pinning;
pub mod queues;
mod registry;
mod roots;
#[cfg(doctest)]
mod rules;
mod safepoint;
mod scope;
mod scoped_values;
pub mod segments;
pub mod slices;
mod state;
mod throw;
mod transitions;
mod value;

pub use activation::Activation;
pub use call::{Arguments, JavaType, NativeFn};
pub use continuation::Pinned;
pub use exception::MATERIALISE;
pub use handle::{Handle, Ref};
pub use java_thread::Status;
pub use kept::Kept;
pub use limits::{LOOP_STEP, STACK_RESERVE};
pub use lock_stack::REPEATED;
pub use registry::{Attached, JNI_FUNCTIONS, Registered};
pub use roots::RootVisitor;
pub use safepoint::{Threads, World, stop_for_good};
pub use state::{Stack, Thread, ThreadState, offsets};
pub use throw::{Making, Pending, Result, Throw};
pub use value::Value;
