//! The frames of a continuation that lie in the heap.
//!
//! Each yield makes a *segment* of the frames that were on the stack: a `long[]` and an `Object[]` with what a [`Frozen`]
//! holds. Frames thaw a few at a time, as those above them return, so a yield costs nothing for the depth below it. The
//! first two words say where the frames that are left start in each array. The first two references are the arrays of the
//! segment below.

use super::frozen::{Frozen, Suspension};
use super::state::Thread;
use crate::code::Reg;
use crate::library::{continuation, stack_chunk};
use crate::model::body::SavedFrame;
use crate::model::{Obj, Variable};

/// The words, and the references, before those of the `Frozen`.
const PREFIX: usize = 2;
/// How many frames thaw at once.
const BATCH: usize = 16;

/// It has at least one frame left.
#[derive(Clone, Copy)]
pub struct Segment<'t> {
    words: Obj<'t>,
    references: Obj<'t>,
}

impl<'t> Segment<'t> {
    /// The one with the innermost frames.
    pub fn of(continuation: Obj<'t>) -> Option<Segment<'t>> {
        let chunk = continuation.get_ref(&continuation::TAIL)?;
        Some(Segment {
            words: chunk.get_ref(&stack_chunk::WORDS)?,
            references: chunk.get_ref(&stack_chunk::REFERENCES)?,
        })
    }

    /// The continuation has a chunk.
    fn set_innermost(continuation: Obj, segment: Option<Segment>) {
        let Some(chunk) = continuation.get_ref(&continuation::TAIL) else { return };
        chunk.set_ref(&stack_chunk::WORDS, segment.map(|segment| segment.words));
        chunk.set_ref(&stack_chunk::REFERENCES, segment.map(|segment| segment.references));
        // The library takes a chunk to be empty while this is 0.
        chunk.set(&stack_chunk::SP, i32::from(segment.is_some()));
    }

    fn below(self) -> Option<Segment<'t>> {
        Some(Segment { words: self.references.element(0)?, references: self.references.element(1)? })
    }

    /// The monitor that the innermost segment of a suspended continuation waits for.
    pub fn awaited(self) -> Option<Obj<'t>> {
        self.references.element(PREFIX)
    }

    /// What the frames of a suspended continuation have locked, newest first, if this is its innermost segment.
    pub fn locked_objects(self) -> impl Iterator<Item = Obj<'t>> {
        let (_, references) = Frozen::header_size(&self.words.as_slice::<u64>()[PREFIX..]);
        (PREFIX + 1..PREFIX + references).rev().filter_map(move |index| self.references.element(index))
    }

    fn own_frames(self) -> impl Iterator<Item = &'static SavedFrame> {
        let words = self.words.as_slice::<u64>();
        // SAFETY: only `store_frozen` makes a segment, which keeps the references of the frames that are left.
        unsafe { Frozen::frames(&words[words[0] as usize..]) }.map(|(frame, _)| frame)
    }

    /// With those of the segments below, from the innermost outwards.
    pub fn frames(self) -> impl Iterator<Item = &'static SavedFrame> {
        std::iter::successors(Some(self), |segment| segment.below()).flat_map(Segment::own_frames)
    }

    /// Where one of its `frames` keeps a register, if it does.
    pub fn variable(self, mut index: usize, register: Reg) -> Option<Variable<'t>> {
        for segment in std::iter::successors(Some(self), |segment| segment.below()) {
            let words = segment.words.as_slice::<u64>();
            let mut start = [words[0] as usize, words[1] as usize];
            for frame in segment.own_frames() {
                if index == 0 {
                    let position = |registers: &[Reg]| registers.iter().position(|&other| other == register);
                    let primitive = position(&frame.primitives).map(|at| segment.words.component(start[0] + 1 + at));
                    return primitive
                        .or_else(|| Some(segment.references.component(start[1] + position(&frame.references)?)));
                }
                index -= 1;
                start = after(frame, start);
            }
        }
        None
    }

    /// The reference as `Frozen` holds it. The segment no longer keeps it alive.
    fn take_reference(self, index: usize) -> usize {
        let reference = self.references.element(index);
        self.references.set_element(index, None);
        Obj::bits(reference) as usize
    }

    /// Moves up to so many frames of a continuation's innermost segment to `frozen`.
    fn take_frames(self, continuation: Obj, count: usize, frozen: &mut Frozen) {
        let words = self.words.as_slice::<u64>();
        let start = [words[0] as usize, words[1] as usize];
        let end = self.own_frames().take(count).fold(start, |start, frame| after(frame, start));
        frozen.words.extend(&words[start[0]..end[0]]);
        frozen.references.extend((start[1]..end[1]).map(|index| self.take_reference(index)));
        if end[0] == words.len() {
            Segment::set_innermost(continuation, self.below());
        } else {
            self.words.write_elements(0, &end.map(|index| index as u64));
        }
    }
}

/// Where the next frame starts among the words and the references.
fn after(frame: &SavedFrame, [word, reference]: [usize; 2]) -> [usize; 2] {
    let mirrors = usize::from(!frame.body.method.class.owner.permanent);
    [word + 1 + frame.primitives.len(), reference + frame.references.len() + mirrors]
}

impl Thread<'_> {
    /// The lengths of the arrays for the frames that the thread has frozen.
    pub fn frozen_size(&self) -> (usize, usize) {
        let frozen = self.frozen.borrow();
        (PREFIX + frozen.words.len(), PREFIX + frozen.references.len())
    }

    /// Makes a `long[]` and an `Object[]` of those lengths the innermost segment of a continuation that has a chunk.
    pub fn store_frozen(&self, continuation: Obj, words: Obj, references: Obj) {
        let mut frozen = self.frozen.borrow_mut();
        let (header_words, header_references) = Frozen::header_size(&frozen.words);
        words.write_elements(0, &[header_words, header_references].map(|size| (PREFIX + size) as u64));
        words.write_elements(PREFIX, &frozen.words);
        frozen.words.clear();
        if let Some(below) = Segment::of(continuation) {
            references.set_element(0, Some(below.words));
            references.set_element(1, Some(below.references));
        }
        for (index, address) in (PREFIX..).zip(frozen.references.drain(..)) {
            // SAFETY: the collector has kept the references up to date.
            references.set_element(index, unsafe { Obj::from_address(address) });
        }
        Segment::set_innermost(continuation, Some(Segment { words, references }));
    }

    /// Takes the locks and the innermost frames of a suspended continuation, whose innermost segment this is.
    pub fn load_frozen(&self, continuation: Obj, segment: Segment) {
        let mut frozen = self.frozen.borrow_mut();
        let words = &segment.words.as_slice::<u64>()[PREFIX..];
        let (header_words, header_references) = Frozen::header_size(words);
        frozen.words.extend(&words[..header_words]);
        frozen.references.extend((PREFIX..PREFIX + header_references).map(|index| segment.take_reference(index)));
        // The security manager reads such frames on the stack, so none stays behind.
        let is_read = |&(frame, _): &(&SavedFrame, usize)| frame.body.method.stays_interpreted();
        let needed = segment.own_frames().zip(1..).filter(is_read).last().map_or(0, |(_, count)| count);
        segment.take_frames(continuation, needed.max(BATCH), &mut frozen);
    }

    /// Takes the next frames of a running continuation, and tells whether it had any.
    pub fn load_next_frames(&self, continuation: Obj) -> bool {
        let Some(segment) = Segment::of(continuation) else { return false };
        let mut frozen = self.frozen.borrow_mut();
        frozen.words.extend([Suspension::Yield as u64, 0]);
        frozen.references.push(0);
        segment.take_frames(continuation, BATCH, &mut frozen);
        true
    }
}
