//! The links by which the stack walker gets from one kind of frame to the next. Each entry into the interpreter or a
//! native method, and each exit from compiled code, pushes one.

use crate::arch::FramePointer;
use crate::model::Method;
use std::cell::Cell;

pub struct Activation {
    pub(super) previous: Cell<*const Activation>,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Interpreter,
    /// Compiled code called the stub that owns this frame.
    Exit {
        stub: FramePointer,
        invalidated: Cell<bool>,
    },
    Native {
        method: &'static Method,
        arguments: *mut u64,
    },
}

impl Activation {
    #[inline(always)]
    pub(super) fn new(kind: Kind) -> Activation {
        Activation { previous: Cell::default(), kind }
    }

    #[inline(always)]
    pub fn interpreter() -> Activation {
        Activation::new(Kind::Interpreter)
    }

    #[inline(always)]
    pub(super) fn native(method: &'static Method, arguments: *mut u64) -> Activation {
        Activation::new(Kind::Native { method, arguments })
    }
}
