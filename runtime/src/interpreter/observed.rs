//! The words in which casts and calls note the classes that they have seen.

use crate::model::body::Op;
use crate::model::{Class, Method};

/// The id of the first class that a cast has seen, with the `SEEN_*` bits of [`Op`] below it.
#[derive(Clone, Copy)]
pub struct CastProfile(pub u32);

impl CastProfile {
    pub fn has_first(self) -> bool {
        self.0 & !Op::SEEN_FLAGS != 0
    }

    #[inline(always)]
    pub fn is_first(self, class: &Class) -> bool {
        self.0 & !Op::SEEN_FLAGS == class.id()
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    #[inline(always)]
    pub fn with(self, flags: u32) -> CastProfile {
        CastProfile(self.0 | flags)
    }

    /// The profile once an instance of `class` has come. `passes` tells whether the cast lets it through.
    pub fn after(self, class: &Class, passes: impl FnOnce() -> bool) -> CastProfile {
        if self.is_first(class) {
            return self;
        }
        if self.has_first() {
            return self.with(Op::SEEN_OTHERS);
        }
        let first = CastProfile(self.0 | class.id());
        if passes() { first.with(Op::SEEN_PASSED) } else { first }
    }
}

/// An entry of a call's inline cache: the id of a receiver's class, and above it that of the method selected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CacheEntry(pub u64);

impl CacheEntry {
    pub const EMPTY: CacheEntry = CacheEntry(0);

    pub fn new(receiver: &Class, selected: &Method) -> CacheEntry {
        CacheEntry(u64::from(receiver.id()) | u64::from(selected.id()) << 32)
    }

    #[inline(always)]
    pub fn class_id(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn method_id(self) -> u32 {
        (self.0 >> 32) as u32
    }
}
