//! What threads are doing, with their locks, and the deadlocks among them.

use crate::heap::{self, Garbage};
use crate::library::{self, ownable_synchronizer};
use crate::model::Obj;
use crate::services::backtrace;
use crate::thread::contention::{Delay, Delays};
use crate::thread::frames::{Frame, PhysicalFrame};
use crate::thread::{Handle, Ref, Stack, Status, Thread, ThreadState, Threads, World, monitor};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::Ordering::Relaxed;

pub struct Snapshot<'s> {
    pub thread: Handle<'s>,
    pub id: i64,
    pub status: Status,
    pub frames: Vec<Frame>,
    /// The monitors held, each with the index of the frame that took it.
    pub monitors: Vec<(Handle<'s>, usize)>,
    /// The monitor or `parkBlocker` that it waits for, and the thread that holds that.
    pub blocker: Ref<'s>,
    pub owner: Ref<'s>,
    /// The locks of `java.util.concurrent` that it holds, if those were asked for.
    pub synchronizers: Vec<Handle<'s>>,
    pub blocked: Delays,
    pub waited: Delays,
    /// It runs C code.
    pub is_in_native: bool,
    /// By an agent.
    pub is_suspended: bool,
    /// Bytes.
    pub allocated: u64,
}

/// How much of each stack is wanted.
#[derive(Clone, Copy)]
pub struct Detail {
    pub depth: usize,
    pub monitors: bool,
    pub synchronizers: Synchronizers,
}

/// Whether each thread comes with the locks of `java.util.concurrent` that it holds. Only a lock knows its owner, so that
/// takes a search of the heap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Synchronizers {
    Shown,
    LeftOut,
}

impl Synchronizers {
    pub fn shown_if(are_wanted: bool) -> Synchronizers {
        if are_wanted { Synchronizers::Shown } else { Synchronizers::LeftOut }
    }
}

impl Detail {
    pub const NO_STACK: Detail = Detail { depth: 0, monitors: false, synchronizers: Synchronizers::LeftOut };
}

pub fn id_of(thread: Obj) -> i64 {
    thread.get(&library::thread::TID)
}

/// All threads at one moment. Nothing less tells a deadlock from locks that change hands.
pub fn of_all<'s>(t: &mut Thread<'s>, detail: Detail) -> Vec<Snapshot<'s>> {
    t.with_threads(|threads| take(threads, |_| true, detail))
}

/// The threads with these ids at one moment, in any order. The others go on.
pub fn of_ids<'s>(t: &mut Thread<'s>, ids: &[i64], detail: Detail) -> Vec<Snapshot<'s>> {
    let ids: FxHashSet<i64> = ids.iter().copied().collect();
    t.with_threads(|threads| {
        let is_wanted =
            |state: &ThreadState| threads.current.carrier_of(state).is_some_and(|it| ids.contains(&id_of(it)));
        take(threads, is_wanted, detail)
    })
}

fn take<'s>(threads: &Threads<'_, 's>, is_wanted: impl Fn(&ThreadState) -> bool, detail: Detail) -> Vec<Snapshot<'s>> {
    let take_held = || {
        threads.hold(&is_wanted, |stacks| stacks.iter().filter_map(|&stack| snapshot(threads, stack, detail)).collect())
    };
    match detail.synchronizers {
        Synchronizers::LeftOut => take_held(),
        Synchronizers::Shown => threads.stop_all(|world| with_synchronizers(world, take_held())),
    }
}

fn with_synchronizers<'s>(world: &World<'_, 's>, mut threads: Vec<Snapshot<'s>>) -> Vec<Snapshot<'s>> {
    let t = world.current;
    let indexes: FxHashMap<usize, usize> = threads.iter().map(|it| t.obj(it.thread).address()).zip(0..).collect();
    let objects = heap::all_objects(world, Garbage::LeftOut);
    for lock in objects.iter().filter(|object| object.is_instance(&ownable_synchronizer::CLASS)) {
        let owner = lock.get_ref(&ownable_synchronizer::EXCLUSIVE_OWNER_THREAD);
        if let Some(&index) = owner.and_then(|owner| indexes.get(&owner.address())) {
            threads[index].synchronizers.push(t.local(lock));
        }
    }
    threads
}

fn snapshot<'s>(threads: &Threads<'_, 's>, stack: Stack, detail: Detail) -> Option<Snapshot<'s>> {
    let t = threads.current;
    let object = t.carrier_of(&stack).filter(|&object| ThreadState::of(object).is_some())?;
    let status = Status::of(object);
    let (blocker, owner) = match t.blocker_of(&stack) {
        Some(monitor) => (Some(monitor), owner_of(threads, monitor).and_then(|owner| t.carrier_of(owner))),
        None => {
            let blocker = object.get_ref(&library::thread::PARK_BLOCKER).filter(|_| status.is_parked());
            let lock = blocker.filter(|blocker| blocker.is_instance(&ownable_synchronizer::CLASS));
            (blocker, lock.and_then(|lock| lock.get_ref(&ownable_synchronizer::EXCLUSIVE_OWNER_THREAD)))
        }
    };
    let mut snapshot = Snapshot {
        thread: t.local(object),
        id: id_of(object),
        status,
        frames: Vec::new(),
        monitors: Vec::new(),
        blocker: t.nullable(blocker),
        owner: t.nullable(owner),
        synchronizers: Vec::new(),
        blocked: stack.contention.delays(Delay::Blocked),
        waited: stack.contention.delays(Delay::Waiting),
        is_in_native: status == Status::Runnable
            && stack.is_at_rest()
            && matches!(stack.physical_frames().next(), Some(PhysicalFrame::Native { method, .. }) if method.native_code.load(Relaxed) != 0),
        is_suspended: stack.is_held_by_agent(),
        allocated: stack.allocated_bytes(),
    };
    if detail.monitors {
        snapshot.add_frames(t, stack, stack.frames_with_locks(), detail.depth);
    } else {
        snapshot.add_frames(t, stack, stack.frames().map(|frame| (frame, 0)), detail.depth);
    }
    Some(snapshot)
}

impl<'s> Snapshot<'s> {
    /// Each frame comes with the number of its locks.
    fn add_frames(&mut self, t: &Thread<'s>, stack: Stack, frames: impl Iterator<Item = (Frame, usize)>, depth: usize) {
        let mut locked = stack.locked_objects();
        for (frame, held) in frames {
            if self.frames.len() == depth {
                return;
            }
            for monitor in locked.by_ref().take(held).filter(|&monitor| !stack.is_blocked_on(monitor)) {
                self.monitors.push((t.local(monitor), self.frames.len()));
            }
            if !backtrace::is_hidden(&frame) {
                t.keep_loaded(frame.method.class);
                self.frames.push(frame);
            }
        }
    }
}

/// Only a thread itself knows what it has locked, so each is asked in turn.
fn owner_of(threads: &Threads, monitor: Obj) -> Option<&'static ThreadState> {
    if !monitor::is_locked(monitor) {
        return None;
    }
    let owns = |stack: Stack| !stack.is_blocked_on(monitor) && stack.holds_lock(monitor);
    let mut candidates = threads.iter().filter(|thread| thread.is_java_thread() && !thread.is_blocked_on(monitor));
    candidates.find(|candidate| threads.handshake(candidate, owns) == Some(true))
}

/// Which waits count for a deadlock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locks {
    Monitors,
    MonitorsAndSynchronizers,
}

/// The cycles of threads that each wait for a lock that the next holds, as indexes into `threads`.
pub fn deadlocks(t: &Thread, threads: &[Snapshot], locks: Locks) -> Vec<Vec<usize>> {
    let next = |&index: &usize| {
        let Snapshot { status, owner, .. } = threads[index];
        let stuck = status == Status::Blocked || locks == Locks::MonitorsAndSynchronizers && status.is_parked();
        threads.iter().position(|other| stuck && Some(t.obj(other.thread)) == t.get(owner))
    };
    let cycle = |start: usize| {
        let chain: Vec<usize> = std::iter::successors(next(&start), next).take(threads.len()).collect();
        let rest = &chain[..chain.iter().position(|&index| index == start)?];
        rest.iter().all(|&index| index > start).then(|| [&[start], rest].concat())
    };
    (0..threads.len()).filter_map(cycle).collect()
}
