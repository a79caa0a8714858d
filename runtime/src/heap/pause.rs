//! One pause: its collections, what it does for the concurrent cycle, and its account.

use super::cycle::{Cycle, Phase};
use super::full::{self, HugeObjects};
use super::journal::{self, Record};
use super::nursery::{self, ArrayAge, Errand, Promotion};
use super::pacing::Pacer;
use super::pools::Usages;
use super::references::{self, SoftReferences};
use super::sizing::{NurserySizing, Sample};
use super::spaces::{Spaces, Stress, spaces};
use super::statistics::HISTORY;
use super::{backlog, interned, stores, verify};
use crate::installed;
use crate::model::compiled::CompiledCode;
use crate::model::event::{self, Collection, CollectionCause, ConcurrentPhase, Event, PausePhases};
use crate::model::layout::OLD_SPACE;
use crate::model::{DispatchCache, spent};
use crate::thread::{RootVisitor, World};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

/// Frees the classes that a marking has found dead, and returns the bytes of class files still loaded.
pub static UNLOAD: OnceLock<fn(&World) -> usize> = OnceLock::new();

/// For a tool that looks at what a marking has left.
pub static AFTER_MARKING: OnceLock<fn(&World)> = OnceLock::new();

/// Counts pauses.
pub(super) static EPOCH: AtomicU64 = AtomicU64::new(0);
/// Whether a cycle is marking or sweeping, and so is about to free memory.
pub(super) static IS_RECLAIMING: AtomicBool = AtomicBool::new(false);

pub(super) const FIRST_METADATA_ALLOWANCE: usize = 4 << 20;
/// Bytes of unloadable classes that may be defined before the next marking.
pub(super) static METADATA_ALLOWANCE: AtomicUsize = AtomicUsize::new(FIRST_METADATA_ALLOWANCE);

/// An old space below this size is compacted in a short pause, which needs no thread.
const SMALL_OLD_SPACE: usize = 12 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    /// With whatever the old space needs by now.
    Nursery,
    /// As `Nursery`, and a marking starts unless one is under way.
    Marking,
    Full,
    /// A full collection that frees all it can.
    LastResort,
}

pub(super) struct Collector {
    pub cycle: Cycle,
    pub pacer: Pacer,
    sizing: NurserySizing,
    /// When the cycle's marking or sweeping began, and why the cycle did.
    pub phase_start: Instant,
    cycle_cause: CollectionCause,
    /// When the last nursery collection began, if marked cards brought it on.
    last_pause_for_stores: Option<Instant>,
}

/// Taken before the spaces, and only in a pause or by the collector's own thread between two polls.
pub(super) static COLLECTOR: LazyLock<Mutex<Collector>> = LazyLock::new(|| {
    Mutex::new(Collector {
        cycle: Cycle::default(),
        pacer: Pacer::new(&spaces()),
        sizing: NurserySizing::default(),
        phase_start: Instant::now(),
        cycle_cause: CollectionCause::AllocationFailure,
        last_pause_for_stores: None,
    })
});

pub(super) fn run(world: &World, request: Request, cause: CollectionCause) {
    let start = Instant::now();
    event::emit(|| Event::Collecting);
    journal::begin(cause);
    let collector = &mut *COLLECTOR.lock();
    let spaces = &mut *spaces();
    let (before, pools_before) = (spaces.used(), Usages::of(spaces, collector.pacer.goal));
    let soft = if request == Request::LastResort { SoftReferences::ClearAll } else { SoftReferences::ClearUnused };
    references::prepare(world, soft, spaces.limit.saturating_sub(HISTORY.lock().after_collection));
    world.stacks.iter().for_each(|stack| stack.clear_buffers());
    let mut pause = Pause { world, collector, spaces, start, cause, phases: PausePhases::default() };
    let kind = match request {
        Request::Nursery | Request::Marking => pause.collect_nursery(request),
        Request::Full => pause.collect_fully(HugeObjects::Stay),
        Request::LastResort => pause.collect_fully(HugeObjects::Move),
    };
    let phases = PausePhases { stopping: world.take_stopping_time(), ..pause.phases };
    let has_marked = kind == Collection::Full || kind == Collection::Remark && spaces.old.born_marked.is_none();
    // SAFETY: the world is stopped.
    unsafe {
        DispatchCache::free_outgrown();
        spent::free();
    }
    installed::aim_direct_calls(world);
    spaces.open_eden();
    let epoch = EPOCH.fetch_add(1, Relaxed);
    IS_RECLAIMING.store(!collector.cycle.can_start(), Relaxed);
    if spaces.settings.stress == Stress::On {
        // Checking the whole heap each time would make stress runs too slow to be used.
        if kind == Collection::Full || epoch.is_multiple_of(16) {
            verify::heap(world, spaces);
        } else {
            verify::stacks(world, spaces);
        }
    }
    references::advance_clock(world);
    backlog::watch(world.current, spaces.used(), spaces.limit);
    references::announce();
    let pause = phases.stopping + start.elapsed();
    let (after, capacity) = (spaces.used(), spaces.capacity(collector.pacer.goal));
    let mut history = HISTORY.lock();
    history.count_pause(kind, pause);
    history.after_collection = after;
    history.goal = collector.pacer.goal;
    history.keeps_survivors = collector.sizing.promotion() == Promotion::ByAge;
    let number = history.pauses(kind).count;
    drop(history);
    journal::end(Record {
        kind,
        number,
        cause,
        start: start - phases.stopping,
        end: start - phases.stopping + pause,
        threads: phases.threads,
        has_marked,
        before: pools_before,
        after: Usages::of(spaces, collector.pacer.goal),
    });
    event::emit(|| Event::Collected { kind, cause, before, after, capacity, pause, phases });
    if let Some(look) = AFTER_MARKING.get().filter(|_| has_marked) {
        look(world);
    }
}

struct Pause<'a> {
    world: &'a World<'a, 'a>,
    collector: &'a mut Collector,
    spaces: &'a mut Spaces,
    start: Instant,
    cause: CollectionCause,
    phases: PausePhases,
}

impl Pause<'_> {
    fn collect_nursery(&mut self, request: Request) -> Collection {
        let Collector { cycle, sizing, last_pause_for_stores, .. } = self.collector;
        let survivors = self.spaces.survivors.len();
        let was_half_full = self.spaces.eden_used() >= self.spaces.eden_size / 2;
        let is_idle = self.cause == CollectionCause::Idle;
        // What is young would keep the old objects that it refers to.
        let promotion = if is_idle || self.cause.is_explicit() { Promotion::All } else { sizing.promotion() };
        // An array that is filled over many pauses is no older for that.
        let is_for_stores = self.cause == CollectionCause::Stores;
        let previous = std::mem::replace(last_pause_for_stores, is_for_stores.then_some(self.start));
        let is_in_series = is_for_stores && previous.is_some_and(|previous| self.start - previous < stores::LEAST_REST);
        let array_age = if is_in_series { ArrayAge::Stays } else { ArrayAge::Advances };
        // SAFETY: the world is stopped, and the buffers are cleared.
        let outcome = unsafe {
            let errand = Errand { array_age, ..cycle.errand(self.world, self.spaces) };
            nursery::collect(self.world, self.spaces, promotion, errand)
        };
        self.phases = outcome.phases;
        cycle.learn(outcome.findings, self.spaces);
        if self.cause == CollectionCause::AllocationFailure || is_for_stores && was_half_full {
            let copying = self.phases.copying + self.phases.references;
            let sample = Sample {
                start: self.start,
                copying,
                copied: outcome.copied,
                survivors,
                survived_again: outcome.survived_again,
            };
            sizing.adapt(self.spaces, &sample);
        } else if is_idle {
            self.spaces.eden_size = self.spaces.eden_size.min(self.spaces.first_eden);
            self.spaces.release_nursery(0);
        }
        let start = Instant::now();
        let kind = self.advance_cycle(request);
        self.phases.old_space = start.elapsed();
        kind
    }

    fn advance_cycle(&mut self, request: Request) -> Collection {
        let Collector { cycle, pacer, .. } = self.collector;
        let is_stressed = self.spaces.settings.stress == Stress::On;
        let is_wanted = request == Request::Marking || pacer.wants_cycle(self.spaces);
        match cycle.phase() {
            Phase::Marking => pacer.set_pace(self.spaces),
            Phase::AwaitingRemark => {
                self.remark();
                return Collection::Remark;
            }
            Phase::Sweeping => {}
            Phase::Evacuating if self.cause.is_explicit() => self.start_cycle(),
            // Emptying the blocks comes first, while there is room.
            Phase::Evacuating if self.spaces.tenured() < pacer.goal || !is_wanted => {}
            Phase::Idle | Phase::Trimming if is_stressed => self.start_cycle(),
            _ if !is_wanted => {}
            _ if self.spaces.old.footprint() < SMALL_OLD_SPACE => return self.collect_fully(HugeObjects::Move),
            _ => self.start_cycle(),
        }
        Collection::Nursery
    }

    fn start_cycle(&mut self) {
        self.collector.cycle.start(self.world, self.spaces);
        self.collector.pacer.marking_started(self.spaces);
        self.collector.phase_start = Instant::now();
        self.collector.cycle_cause = self.cause;
    }

    fn remark(&mut self) {
        let Collector { cycle, pacer, phase_start, cycle_cause, .. } = self.collector;
        let deadline = Instant::now() + self.spaces.settings.pause_target / 5;
        let Some(traced) = cycle.remark(self.world, self.spaces, deadline) else {
            return pacer.set_pace(self.spaces);
        };
        pacer.marking_ended(self.spaces, traced);
        cycle.kept_end = OLD_SPACE + if *cycle_cause == CollectionCause::Idle { 0 } else { pacer.goal };
        let time = self.start.saturating_duration_since(*phase_start);
        *phase_start = Instant::now();
        HISTORY.lock().cycles.time += time;
        event::emit(|| Event::WorkedConcurrently { phase: ConcurrentPhase::Mark, time });
        if self.spaces.settings.stress == Stress::On {
            verify::heap(self.world, self.spaces);
        }
        self.free_dead_metadata();
    }

    fn collect_fully(&mut self, huge_objects: HugeObjects) -> Collection {
        let Collector { cycle, pacer, .. } = self.collector;
        cycle.abandon(self.spaces);
        // SAFETY: the world is stopped, and the buffers are cleared.
        let outcome = unsafe { nursery::collect(self.world, self.spaces, Promotion::All, Errand::default()) };
        let start = Instant::now();
        // SAFETY: as above, and all has been promoted.
        unsafe { full::collect(self.world, self.spaces, huge_objects) };
        pacer.compacted(self.spaces);
        let is_asked_for = matches!(self.cause, CollectionCause::Explicit(_) | CollectionCause::Idle);
        let kept = if is_asked_for { 0 } else { pacer.goal.next_multiple_of(super::tables::block_size()) };
        self.spaces.old.release(OLD_SPACE + kept..usize::MAX);
        self.spaces.release_survivor_spaces(0);
        (0..interned::SHARDS).for_each(|shard| interned::sweep(self.world.current, shard));
        self.free_dead_metadata();
        self.phases = PausePhases { old_space: start.elapsed(), ..outcome.phases };
        Collection::Full
    }

    fn free_dead_metadata(&self) {
        self.world.stacks.iter().for_each(|stack| stack.visit_roots(&mut CodeOnStacks));
        installed::sweep(self.world);
        let metadata = UNLOAD.get().map_or(0, |unload| unload(self.world));
        // A marking of a large heap is worth more classes.
        METADATA_ALLOWANCE.store(FIRST_METADATA_ALLOWANCE.max(metadata).max(self.spaces.old.used / 32), Relaxed);
        HISTORY.lock().last_marking = Some(Instant::now());
    }
}

struct CodeOnStacks;

impl RootVisitor for CodeOnStacks {
    fn reference(&mut self, _: &mut usize) {}

    fn code(&mut self, code: &'static CompiledCode) {
        code.on_stack.store(true, Relaxed);
    }
}
