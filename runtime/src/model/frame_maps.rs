//! What a stack walk must know of compiled code's frames, at each call that may reach a safepoint.
//!
//! It is plain data, which means the same in a later run.

use super::packed::Packed;
use crate::code::Pc;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub const NO_SCOPE: u32 = u32::MAX;

/// A place in a method, and the call that it was inlined at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope<Body> {
    pub body: Body,
    pub pc: Pc,
    /// The index of a scope, or `NO_SCOPE`.
    pub caller: u32,
    /// How many of the locks that the method holds there have not been taken, since no other thread can see their objects.
    pub elided_locks: u8,
}

impl<Body> Scope<Body> {
    #[inline]
    pub fn map<Other>(self, convert: impl FnOnce(Body) -> Other) -> Scope<Other> {
        Scope { body: convert(self.body), pc: self.pc, caller: self.caller, elided_locks: self.elided_locks }
    }
}

/// A call as the compiler describes it. An access that traps on null counts as one whose return address is its second byte.
pub struct Call {
    pub return_offset: u32,
    /// The innermost scope, or `NO_SCOPE` for a call that replaces the frame, as deoptimisation does.
    pub scope: u32,
    /// Offsets from the frame pointer of the words that hold references.
    pub references: Vec<i32>,
}

/// A [`Call`] as it is kept.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Safepoint {
    return_offset: u32,
    pub scope: u32,
    /// Where its list starts in `FrameMaps::references`.
    references: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct KeptScope {
    /// The elided locks are its lowest byte.
    body_and_locks: u32,
    pc: Pc,
    caller: u32,
}

/// What every stack trace reads is not packed, since that makes a deep trace half as slow again.
#[derive(Clone, Serialize, Deserialize)]
pub struct FrameMaps {
    /// Sorted by offset.
    safepoints: Box<[Safepoint]>,
    /// The sorted return offsets of the other calls, which have neither a scope nor references.
    exits: Packed<1>,
    scopes: Box<[KeptScope]>,
    /// Lists that each end with zero, of how many words below the frame pointer a reference lies. Calls share equal lists, and
    /// the first is empty.
    references: Packed<1>,
}

const WORD: i32 = size_of::<usize>() as i32;

impl FrameMaps {
    /// The scopes name their bodies by numbers of the caller's choice.
    pub fn new(mut calls: Vec<Call>, scopes: &[Scope<u32>]) -> FrameMaps {
        calls.sort_by_key(|call| call.return_offset);
        let depth = |&offset: &i32| {
            assert!(offset < 0 && offset % WORD == 0, "a frame's words lie below its pointer");
            [(offset / -WORD) as u32]
        };
        let exits = calls.extract_if(.., |call| call.scope == NO_SCOPE && call.references.is_empty());
        let exits: Vec<_> = exits.map(|call| [call.return_offset]).collect();
        let mut references = vec![[0]];
        let mut starts = FxHashMap::from_iter([(Vec::new(), 0)]);
        let safepoint = |call: &Call| {
            let start = starts.entry(call.references.clone()).or_insert_with_key(|offsets| {
                let start = references.len() as u32;
                references.extend(offsets.iter().map(depth).chain([[0]]));
                start
            });
            Safepoint { return_offset: call.return_offset, scope: call.scope, references: *start }
        };
        let kept = |&Scope { body, pc, caller, elided_locks }: &Scope<u32>| KeptScope {
            body_and_locks: body.checked_mul(1 << 8).expect("far fewer methods are inlined") | u32::from(elided_locks),
            pc,
            caller,
        };
        FrameMaps {
            safepoints: calls.iter().map(safepoint).collect(),
            exits: Packed::new(&exits),
            scopes: scopes.iter().map(kept).collect(),
            references: Packed::new(&references),
        }
    }

    #[inline]
    pub fn safepoint(&self, return_offset: u32) -> Option<Safepoint> {
        match self.safepoints.binary_search_by_key(&return_offset, |safepoint| safepoint.return_offset) {
            Ok(index) => Some(self.safepoints[index]),
            Err(_) => self.exit(return_offset),
        }
    }

    #[cold]
    fn exit(&self, return_offset: u32) -> Option<Safepoint> {
        self.exits.find(return_offset).map(|_| Safepoint { return_offset, scope: NO_SCOPE, references: 0 })
    }

    /// None for `NO_SCOPE`.
    #[inline]
    pub fn scope(&self, index: u32) -> Option<Scope<u32>> {
        let &KeptScope { body_and_locks, pc, caller } = self.scopes.get(index as usize)?;
        Some(Scope { body: body_and_locks >> 8, pc, caller, elided_locks: body_and_locks as u8 })
    }

    /// As `Call::references`.
    #[inline]
    pub fn references(&self, safepoint: Safepoint) -> impl Iterator<Item = i32> {
        let depths = (safepoint.references as usize..).map_while(|index| self.references.get(index));
        depths.map(|[depth]| depth as i32 * -WORD).take_while(|&offset| offset != 0)
    }

    pub fn allocated_bytes(&self) -> usize {
        let packed = self.exits.allocated_bytes() + self.references.allocated_bytes();
        size_of_val(&*self.safepoints) + size_of_val(&*self.scopes) + packed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_keeps_its_scopes_and_references() {
        let scopes = [
            Scope { body: 0, pc: Pc(70_000), caller: NO_SCOPE, elided_locks: 0 },
            Scope { body: 3, pc: Pc(0), caller: 0, elided_locks: u8::MAX },
        ];
        let calls: [(u32, u32, &[i32]); 5] = [
            (90, 1, &[-8, -800_000]),
            (5, NO_SCOPE, &[]),
            (1 << 24, 0, &[-8]),
            (6, 0, &[-8, -800_000]),
            (7, NO_SCOPE, &[-16]),
        ];
        let call = |(return_offset, scope, references): (_, _, &[i32])| Call {
            return_offset,
            scope,
            references: references.to_vec(),
        };
        let maps = FrameMaps::new(calls.map(call).into(), &scopes);
        for (offset, scope, references) in calls {
            let safepoint = maps.safepoint(offset).unwrap();
            assert_eq!(maps.scope(safepoint.scope), scopes.get(scope as usize).copied());
            assert_eq!(maps.references(safepoint).collect::<Vec<_>>(), references);
        }
        assert!(maps.safepoint(8).is_none() && FrameMaps::new(Vec::new(), &[]).safepoint(0).is_none());
    }
}
