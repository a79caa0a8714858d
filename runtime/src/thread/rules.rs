//! What safe code cannot do with the heap. Each fault follows a twin that compiles, and differs from it only by the fault.
//!
//! # Hold an object across a safepoint
//!
//! ```no_run
//! # use rjit_runtime::thread::{Handle, Thread};
//! fn length(t: &mut Thread, array: Handle) -> usize {
//!     t.poll();
//!     let object = t.obj(array);
//!     object.length()
//! }
//! ```
//!
//! ```compile_fail,E0502
//! # use rjit_runtime::thread::{Handle, Thread};
//! fn length(t: &mut Thread, array: Handle) -> usize {
//!     let object = t.obj(array);
//!     t.poll();
//!     object.length()
//! }
//! ```
//!
//! Nor one of its slots:
//!
//! ```no_run
//! # use rjit_runtime::{library::string, thread::{Handle, Thread}};
//! fn is_empty(t: &mut Thread, text: Handle) -> bool {
//!     t.natively(|| ());
//!     let slot = t.obj(text).slot(&string::VALUE);
//!     slot.load().is_none()
//! }
//! ```
//!
//! ```compile_fail,E0502
//! # use rjit_runtime::{library::string, thread::{Handle, Thread}};
//! fn is_empty(t: &mut Thread, text: Handle) -> bool {
//!     let slot = t.obj(text).slot(&string::VALUE);
//!     t.natively(|| ());
//!     slot.load().is_none()
//! }
//! ```
//!
//! # Keep a handle past its scope
//!
//! ```no_run
//! # use rjit_runtime::thread::Thread;
//! fn has_carrier(t: &mut Thread) -> bool {
//!     t.scope(|t| t.nullable(t.carrier()).is_some())
//! }
//! ```
//!
//! ```compile_fail
//! # use rjit_runtime::thread::Thread;
//! fn has_carrier(t: &mut Thread) -> bool {
//!     t.scope(|t| t.nullable(t.carrier())).is_some()
//! }
//! ```
//!
//! Nor smuggle one out:
//!
//! ```no_run
//! # use rjit_runtime::thread::{Handle, Thread};
//! fn collect<'s>(t: &mut Thread<'s>, outer: Handle<'s>, kept: &mut Vec<Handle<'s>>) {
//!     t.scope(|t| kept.push(outer));
//! }
//! ```
//!
//! ```compile_fail,E0521
//! # use rjit_runtime::thread::{Handle, Thread};
//! fn collect<'s>(t: &mut Thread<'s>, outer: Handle<'s>, kept: &mut Vec<Handle<'s>>) {
//!     t.scope(|t| kept.push(t.local(t.obj(outer))));
//! }
//! ```
//!
//! # Forge an offset
//!
//! ```no_run
//! # use rjit_runtime::model::{Obj, Offset};
//! fn peek(object: Obj) -> i64 {
//!     unsafe { object.read(Offset(4096)) }
//! }
//! ```
//!
//! ```compile_fail,E0133
//! # use rjit_runtime::model::{Obj, Offset};
//! fn peek(object: Obj) -> i64 {
//!     object.read(Offset(4096))
//! }
//! ```
//!
//! Nor move a field to one:
//!
//! ```no_run
//! # use rjit_runtime::model::{Field, Offset, Placement};
//! fn moved(field: &Field) -> Field {
//!     Field { offset: Offset(4096), placement: unsafe { Placement::vouch() }, ..*field }
//! }
//! ```
//!
//! ```compile_fail,E0507
//! # use rjit_runtime::model::{Field, Offset, Placement};
//! fn moved(field: &Field) -> Field {
//!     Field { offset: Offset(4096), ..*field }
//! }
//! ```
//!
//! # Take a field for another type
//!
//! ```no_run
//! # use rjit_runtime::{library::{buffer, string}, model::Obj};
//! fn follow(object: Obj) -> Option<Obj> {
//!     object.get_ref(&string::VALUE)
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use rjit_runtime::{library::{buffer, string}, model::Obj};
//! fn follow(object: Obj) -> Option<Obj> {
//!     object.get_ref(&buffer::ADDRESS)
//! }
//! ```
//!
//! # Forge an address that the VM follows
//!
//! ```no_run
//! # use rjit_runtime::{library::{buffer, thread}, model::Obj};
//! fn forge(object: Obj) {
//!     object.set(&buffer::ADDRESS, 4096);
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use rjit_runtime::{library::{buffer, thread}, model::Obj};
//! fn forge(object: Obj) {
//!     object.set(&thread::EETOP, 4096);
//! }
//! ```
//!
//! # Walk the stack of a thread that runs
//!
//! ```no_run
//! # use rjit_runtime::thread::{ThreadState, Threads};
//! fn depth(threads: &Threads, other: &'static ThreadState) -> Option<usize> {
//!     threads.handshake(other, |stack| stack.frames().count())
//! }
//! ```
//!
//! ```compile_fail
//! # use rjit_runtime::thread::{ThreadState, Threads};
//! fn depth(threads: &Threads, other: &'static ThreadState) -> Option<usize> {
//!     threads.handshake(other, |stack| stack).map(|stack| stack.frames().count())
//! }
//! ```
