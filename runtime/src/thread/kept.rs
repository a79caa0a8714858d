//! A value that outlasts scopes, and may pass from one thread to another.

use crate::model::{Global, Obj, Strength};
use std::sync::atomic::Ordering::Relaxed;

/// Only a running thread makes, reads or drops one.
pub enum Kept {
    /// A primitive, or null.
    Bits(u64),
    Object(Global),
}

impl Kept {
    pub fn of_object(object: Option<Obj>) -> Kept {
        object.map_or(Kept::Bits(0), |object| Kept::Object(Global::new(Strength::Strong, object)))
    }

    /// As a register holds it.
    pub fn bits(&self) -> u64 {
        match self {
            Kept::Bits(bits) => *bits,
            Kept::Object(global) => global.word().load(Relaxed) as u64,
        }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        if let Kept::Object(global) = self {
            global.free();
        }
    }
}
