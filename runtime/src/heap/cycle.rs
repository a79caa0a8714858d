//! The concurrent cycle: mark the old space, sweep it, empty its sparse blocks, and give memory back.
//!
//! Marking is by *incremental update*. Every store marks a card, and each nursery collection shades the old objects that the
//! stacks, the nursery and the marked cards refer to. What it promotes is marked from the start. So if the marker has nothing
//! left to scan at the end of such a pause, it has reached all that the program can. If it cannot get there within the pause's
//! time, the program goes on and a later pause tries again. No unmarked object is ever added, so that comes to an end.
//!
//! Reading a weak reference needs no barrier: where the program has put the referent by the last pause, that pause finds it.

use super::copier::{ArrayCards, Findings};
use super::evacuation::{Condemned, Evacuation, MOST_BYTES_PER_PAUSE};
use super::marker::{Groups, Marker, Progress};
use super::mutators::Mutators;
use super::nursery::Errand;
use super::promotion;
use super::scan;
use super::spaces::Spaces;
use super::tables::block_size;
use crate::model::layout::OLD_SPACE;
use crate::model::{RootWord, Strength};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// What one step takes on.
const WORDS_PER_STEP: usize = 2048;
const BLOCKS_PER_STEP: usize = 128;

/// The positions are in the tables of roots, or in the old space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Roots(usize),
    Tracing,
    /// From here on no more cards are deferred.
    DeferredCards(usize),
    References,
    WeakWords(usize),
    AwaitingPause,
}

struct Marking {
    marker: Marker,
    stage: Stage,
    /// No card from here on has been deferred.
    end: usize,
    /// The weak roots and globals whose objects were unmarked after all had been traced.
    doubtful_words: Vec<RootWord>,
}

/// The ranges are what is left to do.
#[derive(Default)]
enum State {
    #[default]
    Idle,
    Marking(Box<Marking>),
    Sweeping(Range<usize>),
    Evacuating,
    Trimming(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Idle,
    Marking,
    /// The marker has done what it can while the program runs.
    AwaitingRemark,
    Sweeping,
    /// Only pauses take it further.
    Evacuating,
    Trimming,
}

#[derive(Default)]
pub struct Cycle {
    state: State,
    evacuation: Evacuation,
    /// The free blocks from this address on go back to the system in the end.
    pub kept_end: usize,
}

impl Cycle {
    pub fn phase(&self) -> Phase {
        match &self.state {
            State::Idle => Phase::Idle,
            State::Marking(marking) if marking.stage == Stage::AwaitingPause => Phase::AwaitingRemark,
            State::Marking(_) => Phase::Marking,
            State::Sweeping(_) => Phase::Sweeping,
            State::Evacuating => Phase::Evacuating,
            State::Trimming(_) => Phase::Trimming,
        }
    }

    /// Whether the last marking has been swept.
    pub fn can_start(&self) -> bool {
        matches!(self.phase(), Phase::Idle | Phase::Evacuating | Phase::Trimming)
    }

    /// Whether its sparse blocks have been emptied too.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase(), Phase::Idle | Phase::Trimming)
    }

    /// Follows a nursery collection in the same pause.
    pub fn start(&mut self, mutators: &impl Mutators, spaces: &mut Spaces) {
        assert!(self.can_start());
        self.evacuation.abandon(&mut spaces.old);
        // The marker may come to hold their addresses.
        spaces.tenure_young_arrays();
        self.evacuation = Evacuation::plan(&mut spaces.old, spaces.settings.stress);
        spaces.old.born_marked = Some(0);
        let groups = if self.evacuation.is_done() { Groups::None } else { Groups::Some };
        let mut marker = Marker::start(spaces.old.tables, groups);
        mutators.visit_stacks(&mut marker);
        self.state = State::Marking(Box::new(Marking {
            marker,
            stage: Stage::Roots(0),
            end: OLD_SPACE,
            doubtful_words: Vec::new(),
        }));
    }

    /// Takes one step of marking, while the program runs but no pause does. Gives the bytes traced so far.
    pub fn mark(&mut self) -> usize {
        let State::Marking(marking) = &mut self.state else { return 0 };
        let Marking { marker, stage, end, doubtful_words } = &mut **marking;
        let part = |position: usize| position..position + WORDS_PER_STEP;
        if marker.trace() == Progress::Done {
            *stage = match *stage {
                Stage::Roots(position) => {
                    let goes_on = scan::visit_words(part(position), |word, strength| marker.visit_word(word, strength));
                    if goes_on { Stage::Roots(part(position).end) } else { Stage::Tracing }
                }
                Stage::Tracing => Stage::DeferredCards(OLD_SPACE),
                Stage::DeferredCards(start) if start >= *end => Stage::References,
                Stage::DeferredCards(start) => {
                    let part = start..(*end).min(start + BLOCKS_PER_STEP * block_size());
                    marker.rescan(part.clone());
                    Stage::DeferredCards(part.end)
                }
                Stage::References if marker.review_references() == Progress::Unfinished => Stage::References,
                Stage::References => Stage::WeakWords(0),
                Stage::WeakWords(position) => {
                    let goes_on = scan::visit_words(part(position), |word, strength| {
                        if strength == Strength::Weak && marker.is_unmarked(word.load(Relaxed)) {
                            doubtful_words.push(word);
                        }
                    });
                    if goes_on { Stage::WeakWords(part(position).end) } else { Stage::AwaitingPause }
                }
                Stage::AwaitingPause => Stage::AwaitingPause,
            };
        }
        self.evacuation.note(&mut marker.sightings);
        marker.traced
    }

    /// What the nursery collection that follows must do for the cycle.
    ///
    /// # Safety
    /// The world is stopped, and that collection follows.
    pub unsafe fn errand(&mut self, mutators: &impl Mutators, spaces: &mut Spaces) -> Errand {
        let has_room = || spaces.can_map(promotion::room_for(MOST_BYTES_PER_PAUSE, 0));
        if self.phase() == Phase::Evacuating && !has_room() {
            self.evacuation.abandon(&mut spaces.old);
        }
        let has_groups = !self.evacuation.is_done();
        let condemned = match self.phase() {
            // SAFETY: by the contract.
            Phase::Evacuating => unsafe { self.evacuation.condemn(&mut spaces.old, &mutators.pinned()) },
            _ => Condemned::default(),
        };
        let array_cards = match &self.state {
            State::Marking(marking) if matches!(marking.stage, Stage::Roots(_) | Stage::Tracing) => ArrayCards::Defer,
            _ => ArrayCards::Shade,
        };
        Errand { has_groups, condemned, array_cards, ..Errand::default() }
    }

    /// Takes over what a nursery collection has seen.
    pub fn learn(&mut self, findings: Vec<Findings>, spaces: &mut Spaces) {
        let of_new_objects = Findings { owners: std::mem::take(&mut spaces.new_owners), ..Findings::default() };
        for mut findings in findings.into_iter().chain([of_new_objects]) {
            self.evacuation.note(&mut findings.sightings);
            if let State::Marking(marking) = &mut self.state {
                marking.marker.add(&mut findings);
                marking.end = marking.end.max(spaces.old.extent().end);
            }
        }
        if self.phase() == Phase::Evacuating {
            self.leave_sweeping(spaces);
        }
    }

    /// Tries to end the marking, after a nursery collection in the same pause. Gives the bytes that were traced, if it has.
    /// Then `Owner::is_alive` tells which classes survive, and weak roots of dead objects are null.
    pub fn remark(&mut self, mutators: &impl Mutators, spaces: &mut Spaces, deadline: Instant) -> Option<usize> {
        let State::Marking(marking) = &mut self.state else { return None };
        let Marking { marker, stage, doubtful_words, .. } = &mut **marking;
        assert!(*stage == Stage::AwaitingPause);
        // For the classes and the code of their frames.
        mutators.visit_stacks(marker);
        let progress = marker.finish(Some(deadline));
        self.evacuation.note(&mut marker.sightings);
        if progress == Progress::Unfinished {
            *stage = Stage::References;
            doubtful_words.clear();
            return None;
        }
        for word in doubtful_words.iter().filter(|word| marker.is_unmarked(word.load(Relaxed))) {
            word.clear();
        }
        let traced = marker.traced;
        spaces.old.keep_only_marked(traced);
        self.state = State::Sweeping(spaces.old.extent());
        Some(traced)
    }

    /// Takes one step of sweeping or trimming, while the program runs.
    pub fn tidy(&mut self, spaces: &mut Spaces) {
        let take_part = |rest: &mut Range<usize>| {
            let part = rest.start..rest.end.min(rest.start + BLOCKS_PER_STEP * block_size());
            rest.start = part.end;
            part
        };
        match &mut self.state {
            State::Sweeping(rest) if rest.start >= rest.end => self.leave_sweeping(spaces),
            State::Sweeping(rest) => {
                let part = take_part(rest);
                spaces.old.tables.marks.clear(part.clone());
                spaces.old.sweep(part);
            }
            State::Trimming(rest) if rest.start >= rest.end => self.state = State::Idle,
            State::Trimming(rest) => spaces.old.release(take_part(rest)),
            _ => {}
        }
    }

    fn leave_sweeping(&mut self, spaces: &Spaces) {
        let all = spaces.old.largest_extent();
        let spare = self.kept_end.max(all.start).next_multiple_of(BLOCKS_PER_STEP * block_size())..all.end;
        self.state = if self.evacuation.is_done() { State::Trimming(spare) } else { State::Evacuating };
    }

    /// Forgets what has been done, for a full collection.
    pub fn abandon(&mut self, spaces: &mut Spaces) {
        if !self.can_start() {
            spaces.old.tables.marks.clear(spaces.old.largest_extent());
            spaces.old.tables.deferred_cards.clear(spaces.old.largest_extent());
        }
        spaces.old.born_marked = None;
        spaces.new_owners.clear();
        self.evacuation.abandon(&mut spaces.old);
        self.state = State::Idle;
    }
}
