//! What a stack walk must know of compiled code's frames, at each call that may reach a safepoint.
//!
//! It is plain data, which means the same in a later run.

use super::packed::Packed;
use crate::code::Pc;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub const NO_SCOPE: u32 = u32::MAX;

/// A place in a method, and the call that it was inlined at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// A [`Call`] that has been looked up.
#[derive(Clone, Copy)]
pub struct Safepoint {
    pub scope: u32,
    /// Where its list starts in `FrameMaps::references`.
    references: u32,
}

/// The index of a scope is kept with one added, which makes `NO_SCOPE` zero.
#[derive(Clone, Serialize, Deserialize)]
pub struct FrameMaps {
    /// The return offset, by which they are sorted, and the fields of a `Safepoint`.
    safepoints: Packed<3>,
    scopes: Packed<4>,
    /// Lists that each end with zero, of how many words below the frame pointer a reference lies. Calls share equal lists.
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
        let mut references = Vec::new();
        let mut starts = FxHashMap::default();
        let safepoint = |call: Call| {
            let start = starts.entry(call.references).or_insert_with_key(|offsets| {
                let start = references.len() as u32;
                references.extend(offsets.iter().map(depth).chain([[0]]));
                start
            });
            [call.return_offset, call.scope.wrapping_add(1), *start]
        };
        let safepoints: Vec<_> = calls.into_iter().map(safepoint).collect();
        let row =
            |scope: &Scope<u32>| [scope.body, scope.pc.0, scope.caller.wrapping_add(1), scope.elided_locks.into()];
        let scopes: Vec<_> = scopes.iter().map(row).collect();
        FrameMaps {
            safepoints: Packed::new(&safepoints),
            scopes: Packed::new(&scopes),
            references: Packed::new(&references),
        }
    }

    #[inline]
    pub fn safepoint(&self, return_offset: u32) -> Option<Safepoint> {
        let [_, scope, references] = self.safepoints.find(return_offset)?;
        Some(Safepoint { scope: scope.wrapping_sub(1), references })
    }

    /// None for `NO_SCOPE`.
    #[inline]
    pub fn scope(&self, index: u32) -> Option<Scope<u32>> {
        let [body, pc, caller, elided_locks] = self.scopes.get(index as usize)?;
        Some(Scope { body, pc: Pc(pc), caller: caller.wrapping_sub(1), elided_locks: elided_locks as u8 })
    }

    /// As `Call::references`.
    #[inline]
    pub fn references(&self, safepoint: Safepoint) -> impl Iterator<Item = i32> {
        let depths = (safepoint.references as usize..).map_while(|index| self.references.get(index));
        depths.map(|[depth]| depth as i32 * -WORD).take_while(|&offset| offset != 0)
    }

    pub fn allocated_bytes(&self) -> usize {
        self.safepoints.allocated_bytes() + self.scopes.allocated_bytes() + self.references.allocated_bytes()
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
        let calls: [(u32, u32, &[i32]); 5] =
            [(90, 1, &[-8, -800_000]), (5, NO_SCOPE, &[]), (1 << 24, 0, &[-8]), (6, 0, &[-8, -800_000]), (7, 1, &[])];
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
