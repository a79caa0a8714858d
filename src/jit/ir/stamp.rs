//! What is known of a value wherever it exists.

use super::answer::Answer;
use crate::jit::vm::Class;
use rjit_runtime::classfile::BasicType;
use serde::{Deserialize, Serialize};

/// The classes that an object may have, or that a class id may stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Bound {
    Subtype(Class),
    Exact(Class),
    /// Any array, which is all that `arraylength` asks.
    Array,
    /// `byte[]` or `boolean[]`, which share their instructions.
    Bytes,
}

impl Bound {
    pub fn subtype(class: Class) -> Bound {
        if class.is_final() { Bound::Exact(class) } else { Bound::Subtype(class) }
    }

    /// The arrays that the instructions for this type of element take.
    pub fn array_of(element: BasicType) -> Bound {
        if element == BasicType::Byte { Bound::Bytes } else { Bound::subtype(Class::array_of(element)) }
    }

    pub fn class(self) -> Option<Class> {
        match self {
            Bound::Subtype(class) | Bound::Exact(class) => Some(class),
            Bound::Array | Bound::Bytes => None,
        }
    }

    /// Whether an object of just this class is within the bound.
    pub fn admits(self, class: Class) -> bool {
        match self {
            Bound::Subtype(of) => class.is_subtype_of(of),
            Bound::Exact(of) => class == of,
            Bound::Array => class.is_array(),
            Bound::Bytes => class == Class::array_of(BasicType::Byte) || class == Class::array_of(BasicType::Boolean),
        }
    }

    pub fn implies(self, other: Bound) -> bool {
        match (self, other) {
            (Bound::Exact(class), _) => other.admits(class),
            // What is true of a class is true of its subtypes, unless it is a matter of the exact class.
            (Bound::Subtype(class), Bound::Subtype(_) | Bound::Array) => other.admits(class),
            (Bound::Subtype(class), Bound::Exact(_) | Bound::Bytes) => class.is_final() && other.admits(class),
            (_, Bound::Subtype(class)) => class == Class::object(),
            _ => self == other || other == Bound::Array,
        }
    }

    /// Whether no object is within both.
    pub fn excludes(self, other: Bound) -> bool {
        match (self, other) {
            (Bound::Exact(class), bound) | (bound, Bound::Exact(class)) => !bound.admits(class),
            // Classes form a tree, but any class may have a subclass that implements an interface.
            (Bound::Subtype(a), Bound::Subtype(b)) => {
                !a.ends_in_interface() && !b.ends_in_interface() && !a.is_subtype_of(b) && !b.is_subtype_of(a)
            }
            _ => false,
        }
    }

    fn is_interface(self) -> bool {
        self.class().is_some_and(Class::is_interface)
    }
}

/// Whether a value is zero, or null.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Zero {
    Maybe,
    Never,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// It says nothing of null.
    pub bound: Option<Bound>,
    pub zero: Zero,
    /// The least and greatest value of an `int`.
    pub low: i32,
    pub high: i32,
}

impl Stamp {
    pub const ANY: Stamp = Stamp { bound: None, zero: Zero::Maybe, low: i32::MIN, high: i32::MAX };
    pub const NON_ZERO: Stamp = Stamp { zero: Zero::Never, ..Stamp::ANY };
    pub const ZERO: Stamp = Stamp { zero: Zero::Always, ..Stamp::ANY };
    pub const NON_NEGATIVE: Stamp = Stamp::range(0, i32::MAX);
    pub const BOOLEAN: Stamp = Stamp::range(0, 1);

    pub const fn range(low: i32, high: i32) -> Stamp {
        Stamp { low, high, ..Stamp::ANY }
    }

    /// An object within the bound, or null.
    pub fn within(bound: Bound) -> Stamp {
        let bound = match bound {
            Bound::Subtype(class) if class == Class::object() => None,
            Bound::Subtype(class) => Some(Bound::subtype(class)),
            _ => Some(bound),
        };
        Stamp { bound, ..Stamp::ANY }
    }

    pub fn object(bound: Bound) -> Stamp {
        Stamp { zero: Zero::Never, ..Stamp::within(bound) }
    }

    /// What verification proves of a value whose descriptor names this class.
    pub fn declared(class: Option<Class>) -> Stamp {
        match class {
            Some(class) if !class.ends_in_interface() => Stamp::within(Bound::subtype(class)),
            Some(class) if class.is_array() => Stamp::within(Bound::array_of(BasicType::Reference)),
            _ => Stamp::ANY,
        }
    }

    /// What a field or element of this type can hold.
    pub const fn stored(ty: BasicType) -> Stamp {
        match ty {
            BasicType::Boolean => Stamp::BOOLEAN,
            BasicType::Byte => Stamp::range(i8::MIN as i32, i8::MAX as i32),
            BasicType::Char => Stamp::range(0, u16::MAX as i32),
            BasicType::Short => Stamp::range(i16::MIN as i32, i16::MAX as i32),
            _ => Stamp::ANY,
        }
    }

    pub fn class(self) -> Option<Class> {
        self.bound?.class()
    }

    pub fn exact_class(self) -> Option<Class> {
        if let Some(Bound::Exact(class)) = self.bound { Some(class) } else { None }
    }

    pub fn is_non_zero(self) -> bool {
        self.zero == Zero::Never || self.low > 0 || self.high < 0
    }

    pub fn has_range(self) -> bool {
        (self.low, self.high) != (i32::MIN, i32::MAX)
    }

    /// Whether the value, unless it is null, is sure to be within the bound.
    pub fn is_within(self, bound: Bound) -> bool {
        self.zero == Zero::Always || self.bound.unwrap_or(Bound::Subtype(Class::object())).implies(bound)
    }

    /// Whether the value, unless it is null, is within the bound.
    pub fn is_instance(self, bound: Bound) -> Answer {
        if self.is_within(bound) {
            Answer::Always
        } else if self.bound.is_some_and(|own| own.excludes(bound)) {
            Answer::Never
        } else {
            Answer::Unknown
        }
    }

    pub fn implies(self, other: Stamp) -> bool {
        let zero_follows = match other.zero {
            Zero::Maybe => true,
            Zero::Never => self.is_non_zero(),
            Zero::Always => self.zero == Zero::Always,
        };
        zero_follows
            && self.low >= other.low
            && self.high <= other.high
            && other.bound.is_none_or(|bound| self.is_within(bound))
    }

    /// Both hold. Only one bound can be kept: a class says more than an interface, and otherwise the newer wins.
    pub fn and(self, newer: Stamp) -> Stamp {
        let bound = match (self.bound, newer.bound) {
            (Some(old), Some(new)) if old.implies(new) => Some(old),
            (Some(old), Some(new)) if new.is_interface() && !new.implies(old) => Some(old),
            (old, new) => new.or(old),
        };
        let zero = if newer.zero == Zero::Maybe { self.zero } else { newer.zero };
        let low = self.low.max(newer.low);
        let high = self.high.min(newer.high);
        // Stamps contradict each other only in code that never runs.
        if low <= high { Stamp { bound, zero, low, high } } else { Stamp { bound, zero, ..newer } }
    }

    /// Whether each part of this follows from one of the two.
    pub fn follows_from(self, first: Stamp, second: Stamp) -> bool {
        let parts = [
            Stamp { bound: self.bound, ..Stamp::ANY },
            Stamp { zero: self.zero, ..Stamp::ANY },
            Stamp { low: self.low, ..Stamp::ANY },
            Stamp { high: self.high, ..Stamp::ANY },
        ];
        parts.into_iter().all(|part| first.implies(part) || second.implies(part))
    }

    /// One of them holds.
    pub fn or(self, other: Stamp) -> Stamp {
        let own = [self.bound, other.bound];
        let widened = own.map(|bound| bound.and_then(Bound::class).map(Bound::subtype));
        let mut candidates = own.into_iter().chain(widened).flatten();
        let bound = candidates.find(|&bound| self.is_within(bound) && other.is_within(bound));
        Stamp {
            zero: if self.zero == other.zero { self.zero } else { Zero::Maybe },
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            ..bound.map_or(Stamp::ANY, Stamp::within)
        }
    }
}
