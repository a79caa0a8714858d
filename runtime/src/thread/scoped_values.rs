//! Making sure that a scoped value's binding ends with its scope.
//!
//! The library unbinds in a `finally` block, whose calls could overflow the stack. `java` then forgets the bindings, and
//! finds them again in the frames. Here those calls may use the stack's reserve instead, so they do not fail.

use super::frames::Frame;
use crate::library;

/// More than unbinding has on the stack at once.
const UNBINDING_DEPTH: usize = 8;

/// Whether the innermost frames are binding or unbinding, as opposed to running the scope's operation.
pub(super) fn is_changing_bindings(frames: impl Iterator<Item = Frame>) -> bool {
    frames
        .take(UNBINDING_DEPTH)
        .take_while(|frame| !frame.method.class.is(&library::scoped_value_container::CLASS))
        .any(|frame| frame.method.is_named_as(&library::scoped_value_carrier::RUN_WITH))
}
