//! Marking the old space, in steps of bounded length. The program may run between two steps, and during one.
//!
//! Young objects are not its concern: a nursery collection scans them all, and hands over what they refer to.

use super::cards;
use super::copier::Findings;
use super::evacuation::{Place, Sighting};
use super::references::{self, Revived, Tracer};
use super::scan::{self, object_at};
use super::tables::{BlockKind, Tables, block_of};
use crate::arch;
use crate::library::reference::REFERENT;
use crate::model::compiled::CompiledCode;
use crate::model::layout::{ARRAY_LENGTH, OLD_SPACE};
use crate::model::{Class, Compressed, Obj, Offset, Owner, RootWord, Shape, Slot, Strength};
use crate::options::options;
use crate::thread::RootVisitor;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::fence;
use std::time::Instant;

/// Objects or slots in one step, which takes some tens of microseconds.
const STEP: usize = 2048;
/// A longer run of slots is scanned in parts.
const LONGEST_RUN: usize = 256 * Slot::SIZE;
/// How many objects are on their way into the cache.
const LOOK_AHEAD: usize = 16;
/// Moving a larger object is a noticeable part of a compaction.
const HUGE: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Done,
    Unfinished,
}

/// Whether some blocks will be evacuated, so that references to them must be noted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Groups {
    Some,
    None,
}

pub struct Marker {
    tables: Tables,
    groups: Groups,
    /// Objects that may still be unmarked. An object is marked when it is scanned.
    stack: Vec<Compressed>,
    runs: Vec<Range<usize>>,
    owners: Vec<&'static Owner>,
    /// Marked references whose referents were not.
    discovered: Vec<usize>,
    /// Those of them that were still so after all else had been traced.
    doubtful: Vec<usize>,
    last_code: Option<&'static CompiledCode>,
    pub sightings: Vec<Sighting>,
    pub huge_objects: Vec<usize>,
    /// The bytes that it has marked.
    pub traced: usize,
}

impl Marker {
    /// The world is stopped, and no object is marked.
    pub fn start(tables: Tables, groups: Groups) -> Marker {
        let mut marker = Marker {
            tables,
            groups,
            stack: Vec::new(),
            runs: Vec::new(),
            owners: Vec::new(),
            discovered: Vec::new(),
            doubtful: Vec::new(),
            last_code: None,
            sightings: Vec::new(),
            huge_objects: Vec::new(),
            traced: 0,
        };
        for &owner in Owner::all().lock().iter() {
            owner.marked.store(false, Relaxed);
            if options().disable_class_unloading {
                marker.keep_owner(owner);
            }
        }
        marker
    }

    /// Takes over what a nursery collection has seen, but for its sightings.
    pub fn add(&mut self, findings: &mut Findings) {
        self.stack.append(&mut findings.shaded);
        self.discovered.append(&mut findings.references);
        findings.deferred_cards.drain(..).for_each(|card| self.tables.deferred_cards.set(cards::extent(card)));
        findings.owners.drain(..).for_each(|owner| self.keep_owner(owner));
    }

    /// Whether the address is that of an old object which has not been reached.
    #[inline(always)]
    pub fn is_unmarked(&self, address: usize) -> bool {
        address >= OLD_SPACE && !self.tables.marks.is_set(address)
    }

    #[inline(always)]
    fn shade(&mut self, address: usize) {
        if self.is_unmarked(address) {
            self.stack.push(Compressed::from_address(address));
        }
    }

    #[inline(always)]
    fn sight(&mut self, target: usize, place: Place) {
        if self.groups == Groups::Some
            && target >= OLD_SPACE
            && let BlockKind::Evacuating(group) = self.tables.kind(target)
        {
            self.sightings.push(Sighting { group, place });
        }
    }

    #[inline(always)]
    fn visit_slot(&mut self, slot: Slot) {
        let target = slot.peek();
        self.sight(target.address(), Place::Slot(slot.address()));
        // Its mark is read once that has been prefetched.
        if target.address() >= OLD_SPACE {
            self.stack.push(target);
        }
    }

    /// For each root and global, once.
    pub fn visit_word(&mut self, word: RootWord, strength: Strength) {
        let target = word.load(Relaxed);
        self.sight(target, Place::Word(word));
        if strength == Strength::Strong {
            self.shade(target);
        }
    }

    /// Takes up the deferred cards among these addresses.
    pub fn rescan(&mut self, range: Range<usize>) {
        let deferred = self.tables.deferred_cards;
        let mut from = range.start;
        while let Some(card) = deferred.next_set(from..range.end) {
            self.runs.push(cards::extent(card));
            from = cards::extent(card).end;
        }
        deferred.clear(range);
    }

    #[inline(always)]
    fn keep_owner(&mut self, owner: &'static Owner) {
        if !owner.is_alive() {
            owner.marked.store(true, Relaxed);
            self.owners.push(owner);
        }
    }

    /// Takes one step. It is done when it has nothing left to scan.
    pub fn trace(&mut self) -> Progress {
        let mut ahead = [0; LOOK_AHEAD];
        let (mut first, mut end) = (0, 0);
        let mut work = 0;
        while work < STEP {
            while end - first < LOOK_AHEAD
                && let Some(next) = self.stack.pop()
            {
                self.tables.marks.prefetch(next.address());
                arch::prefetch(next.address() + ARRAY_LENGTH.0 as usize);
                ahead[end % LOOK_AHEAD] = next.address();
                end += 1;
            }
            if first < end {
                work += self.scan(ahead[first % LOOK_AHEAD]);
                first += 1;
            } else if let Some(run) = self.runs.pop() {
                work += self.scan_run(run);
            } else if let Some(owner) = self.owners.pop() {
                let roots = owner.roots.lock();
                roots.iter().for_each(|root| self.shade(root.word().load(Relaxed)));
                work += 1 + roots.len();
            } else {
                return Progress::Done;
            }
        }
        self.stack.extend((first..end).rev().map(|index| Compressed::from_address(ahead[index % LOOK_AHEAD])));
        Progress::Unfinished
    }

    /// Returns the work that it took.
    #[inline(always)]
    fn scan(&mut self, address: usize) -> usize {
        // A young array starts a block. A nursery collection may have freed it since it was pushed, and a thread may be
        // making another there, which is marked before it is live.
        if address == block_of(address).start {
            if !self.tables.live.is_set(address) {
                return 1;
            }
            fence(Acquire);
        }
        if self.tables.marks.is_set(address) {
            return 1;
        }
        // SAFETY: an unmarked object is older than the marking, and no collection moves or frees it before that ends.
        let object = unsafe { object_at(address) };
        let class = object.class();
        // SAFETY: it is the object's class.
        let size = unsafe { object.size_as(class) };
        self.tables.marks.set(address..address + size);
        self.traced += size;
        self.keep_owner(class.owner);
        for &offset in &class.reference_offsets {
            // SAFETY: the class lists its instances' references.
            self.visit_slot(unsafe { object.slot_at(Offset(offset)) });
        }
        if class.shape == Shape::Plain {
            return 1;
        }
        if size >= HUGE {
            self.huge_objects.push(address);
        }
        if class.shape.is_special() {
            self.scan_special(object);
        }
        self.scan_run(scan::slot_run(object, class)) + size / 4096
    }

    #[inline(always)]
    fn scan_run(&mut self, mut run: Range<usize>) -> usize {
        if run.len() > LONGEST_RUN {
            self.runs.push(run.start + LONGEST_RUN..run.end);
            run.end = run.start + LONGEST_RUN;
        }
        for address in run.clone().step_by(Slot::SIZE) {
            // SAFETY: the run is of a marked object's slots.
            self.visit_slot(unsafe { Slot::at(address) });
        }
        1 + run.len() / (4 * Slot::SIZE)
    }

    #[inline(never)]
    fn scan_special(&mut self, object: Obj) {
        scan::for_each_owner(object, |owner| self.keep_owner(owner));
        if let Some(referent) = scan::referent(object) {
            self.sight(referent.peek().address(), Place::Slot(referent.address()));
            if self.is_in_doubt(object) {
                self.discovered.push(object.address());
            }
        }
    }

    /// Whether the reference would be cleared now. One that may not be keeps its referent.
    fn is_in_doubt(&mut self, reference: Obj) -> bool {
        let target = reference.slot(&REFERENT).peek().address();
        if !references::may_be_cleared(reference) {
            self.shade(target);
            return false;
        }
        self.is_unmarked(target)
    }

    /// Takes one step in dropping the references whose referents have been reached since, so that the last pause has few.
    pub fn review_references(&mut self) -> Progress {
        for _ in 0..STEP / 4 {
            let Some(reference) = self.discovered.pop() else { return Progress::Done };
            // SAFETY: it is marked, and no collection moves it before the marking ends.
            if self.is_in_doubt(unsafe { object_at(reference) }) {
                self.doubtful.push(reference);
            }
        }
        Progress::Unfinished
    }

    /// Traces the rest, and clears and queues references, unless tracing takes beyond the deadline. The world is stopped, and
    /// the marker has been shown every root.
    pub fn finish(&mut self, deadline: Option<Instant>) -> Progress {
        loop {
            // The program may have used or queued them since the last review.
            self.discovered.append(&mut self.doubtful);
            while self.trace() == Progress::Unfinished {
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return Progress::Unfinished;
                }
            }
            while self.review_references() == Progress::Unfinished {}
            if !self.stack.is_empty() {
                continue;
            }
            let mut doubtful = std::mem::take(&mut self.doubtful);
            if references::clear_weak_and_finalize(self, &mut doubtful) == Revived::None {
                references::clear_phantom(self, &mut doubtful);
                return Progress::Done;
            }
            self.doubtful = doubtful;
        }
    }
}

impl RootVisitor for Marker {
    fn reference(&mut self, word: &mut usize) {
        self.shade(*word);
    }

    fn class(&mut self, class: &'static Class) {
        self.keep_owner(class.owner);
    }

    fn code(&mut self, code: &'static CompiledCode) {
        // What has been shaded once stays so, and no code is freed before the marking ends.
        if self.last_code.replace(code) != Some(code) {
            code.constants.iter().for_each(|root| self.shade(root.word().load(Relaxed)));
            code.classes.iter().for_each(|class| self.keep_owner(class.owner));
        }
    }
}

impl Tracer for Marker {
    fn reached(&self, address: usize) -> Option<usize> {
        (!self.is_unmarked(address)).then_some(address)
    }

    fn keep(&mut self, address: usize) -> usize {
        self.shade(address);
        address
    }
}
