//! What agents keep for each thread, and making the threads obey it.
//!
//! A carrier obeys the record of the virtual thread that it runs, and its own while it runs none.

use super::environment::Environment;
use crate::thread::debugged::Demands;
use crate::thread::notices::{self, Topic};
use crate::thread::{Stack, Thread, ThreadState};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// The id of its state.
    Platform(u64),
    /// Its id in Java.
    Virtual(i64),
}

impl Key {
    /// The thread that agents take it for now.
    pub fn of(state: &ThreadState) -> Key {
        state.virtual_id().map_or(Key::Platform(state.id()), Key::Virtual)
    }
}

/// A frame whose end is to be reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FramePop {
    /// How many frames it and its callers are.
    pub height: usize,
    pub method: u32,
}

/// One agent's part of a record.
#[derive(Default)]
pub struct Part {
    pub storage: usize,
    /// The bits of the topics that are enabled for this thread.
    pub enabled: u64,
    pub frame_pops: Vec<FramePop>,
}

#[derive(Default)]
struct Record {
    /// None for as its kind of thread is.
    is_suspended: Option<bool>,
    parts: Vec<(&'static Environment, Part)>,
}

pub struct Records {
    all: FxHashMap<Key, Record>,
    /// That includes those which start later.
    are_virtual_threads_suspended: bool,
}

/// No safepoint passes under this lock.
pub fn records() -> MutexGuard<'static, Records> {
    static RECORDS: Mutex<Records> =
        Mutex::new(Records { all: FxHashMap::with_hasher(FxBuildHasher), are_virtual_threads_suspended: false });
    RECORDS.lock()
}

impl Records {
    pub fn part(&self, key: Key, environment: &Environment) -> Option<&Part> {
        self.all.get(&key)?.parts.iter().find(|(owner, _)| *owner == environment).map(|(_, part)| part)
    }

    pub fn part_mut(&mut self, key: Key, environment: &'static Environment) -> &mut Part {
        let parts = &mut self.all.entry(key).or_default().parts;
        let index = parts.iter().position(|(owner, _)| *owner == environment).unwrap_or(parts.len());
        if index == parts.len() {
            parts.push((environment, Part::default()));
        }
        &mut parts[index].1
    }

    /// Those of all threads and agents.
    pub fn parts(&self) -> impl Iterator<Item = &(&'static Environment, Part)> {
        self.all.values().flat_map(|record| &record.parts)
    }

    pub fn forget_thread(&mut self, key: Key) {
        self.all.remove(&key);
    }

    pub fn forget_agent(&mut self, environment: &Environment) {
        self.all.values_mut().for_each(|record| record.parts.retain(|(owner, _)| *owner != environment));
    }

    pub fn is_suspended(&self, key: Key) -> bool {
        let by_default = matches!(key, Key::Virtual(_)) && self.are_virtual_threads_suspended;
        self.all.get(&key).and_then(|record| record.is_suspended).unwrap_or(by_default)
    }

    pub fn set_suspended(&mut self, key: Key, is_suspended: bool) {
        self.all.entry(key).or_default().is_suspended = Some(is_suspended);
    }

    /// The threads in `except` stay as they are.
    pub fn set_virtual_threads_suspended(&mut self, are_suspended: bool, except: &[Key]) {
        let kept: Vec<(Key, bool)> = except.iter().map(|&key| (key, self.is_suspended(key))).collect();
        for (_, record) in self.all.iter_mut().filter(|(key, _)| matches!(key, Key::Virtual(_))) {
            record.is_suspended = None;
        }
        self.are_virtual_threads_suspended = are_suspended;
        kept.into_iter().for_each(|(key, is_suspended)| self.set_suspended(key, is_suspended));
    }

    pub fn is_enabled(&self, key: Key, environment: &Environment, topic: Topic) -> bool {
        let own = self.part(key, environment).map_or(0, |part| part.enabled);
        (environment.enabled.load(Relaxed) | own) & topic.bit() != 0
    }

    /// Tells the rest of the VM which notices to post.
    pub fn publish_wanted(&self) {
        // Each thread that starts or ends needs its record seen to.
        const ALWAYS: u64 = Topic::ThreadStart.bit() | Topic::ThreadEnd.bit() | Topic::VmDeath.bit();
        let of_agents = Environment::all().into_iter().map(|environment| environment.wanted(0));
        let of_threads = self.parts().filter(|(_, part)| part.enabled != 0);
        let of_threads = of_threads.map(|(environment, part)| environment.wanted(part.enabled));
        // A frame pop must be seen to even if its event has been disabled since, or its method would stay watched.
        let of_frames = self.parts().any(|(_, part)| !part.frame_pops.is_empty()).then_some(Topic::FramePop.bit());
        notices::want(of_agents.chain(of_threads).chain(of_frames).fold(ALWAYS, |all, bits| all | bits));
    }

    pub fn apply_suspension(&self, state: &ThreadState) {
        let is_suspended = self.is_suspended(Key::of(state)) && !state.defers_suspension();
        if is_suspended != state.is_held_by_agent() {
            if is_suspended { state.hold_for_agent() } else { state.release_for_agent() }
        }
    }

    pub fn apply_demands(&self, stack: Stack) {
        let key = Key::of(&stack);
        let own = |environment| self.part(key, environment).map_or(0, |part| part.enabled);
        let wanted = Environment::all().into_iter().fold(0, |all, agent| all | agent.wanted(own(agent)));
        let mut demands = Demands::empty();
        demands.set(Demands::STEPS, wanted & Topic::SingleStep.bit() != 0);
        demands.set(Demands::CALLS, wanted & (Topic::MethodEntry.bit() | Topic::MethodExit.bit()) != 0);
        stack.demand(demands);
        stack.withdraw((Demands::STEPS | Demands::CALLS) - demands);
    }
}

/// For a thread that starts, or has become another.
pub fn apply_own(t: &Thread) {
    let records = records();
    records.apply_suspension(t);
    records.apply_demands(t.stack());
}

pub fn apply_all_demands(t: &mut Thread) {
    t.stop_the_world(|world| {
        let records = records();
        let runs_java = |stack: &&Stack| stack.is_java_thread() || stack.id() == world.current.id();
        world.stacks.iter().filter(runs_java).for_each(|&stack| records.apply_demands(stack));
    });
}

pub fn apply_all_suspensions(t: &mut Thread) {
    t.with_threads(|threads| {
        let records = records();
        threads.iter().for_each(|state| records.apply_suspension(state));
    });
}

/// Waits until all other threads that are suspended have stopped.
pub fn await_rest(t: &mut Thread) {
    const PATIENCE: Duration = Duration::from_micros(50);
    let own = t.id();
    let is_on_its_way = |state: &ThreadState| {
        state.id() != own && state.is_java_thread() && !state.is_at_rest() && records().is_suspended(Key::of(state))
    };
    while t.with_threads(|threads| threads.iter().any(is_on_its_way)) {
        // It is at rest meanwhile, for another thread that suspends it in turn.
        t.at_rest_unheeding(|| std::thread::sleep(PATIENCE));
    }
}
