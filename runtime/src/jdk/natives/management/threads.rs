//! `ThreadMXBean`.

use crate::arch::clock::read_nanos;
use crate::heap;
use crate::jdk::natives::binding::{Native, native};
use crate::jdk::natives::traces;
use crate::library;
use crate::services::java_threads::{self, PEAK};
use crate::thread::contention::{self, Delays};
use crate::thread::{Handle, Ref, Result, Stack, Status, Thread, ThreadState, Value};
use crate::tooling::snapshots::{self, Detail, Locks, Snapshot, Synchronizers};
use crate::upcalls;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// As an id.
const CURRENT_THREAD: i64 = 0;
/// The figure of a thread that is not alive, or that is not kept.
const UNMEASURED: i64 = -1;
/// Bits that a `ThreadInfo` takes beside the status.
const SUSPENDED: i32 = 1 << 20;
const IN_NATIVE: i32 = 1 << 22;

static CPU_TIME_ENABLED: AtomicBool = AtomicBool::new(true);
static ALLOCATION_ENABLED: AtomicBool = AtomicBool::new(true);

pub static NATIVES: &[Native] = &[
    native!(vm_management::IS_THREAD_CPU_TIME_ENABLED, |_| CPU_TIME_ENABLED.load(Relaxed)),
    native!(vm_management::IS_THREAD_ALLOCATED_MEMORY_ENABLED, |_| ALLOCATION_ENABLED.load(Relaxed)),
    native!(thread_bean::RESET_PEAK_THREAD_COUNT, |t| PEAK.store(java_threads::all(t).len() as u32, Relaxed)),
    native!(thread_bean::SET_THREAD_CPU_TIME_ENABLED, |_, on: bool| CPU_TIME_ENABLED.store(on, Relaxed)),
    native!(thread_bean::SET_THREAD_ALLOCATED_MEMORY_ENABLED, |_, on: bool| ALLOCATION_ENABLED.store(on, Relaxed)),
    native!(thread_bean::GET_THREAD_TOTAL_CPU_TIME, |t, id: i64| measure(t, id, Figure::Time(total_time))),
    native!(thread_bean::GET_THREAD_USER_CPU_TIME, |t, id: i64| measure(t, id, Figure::Time(user_time))),
    native!(thread_bean::GET_THREAD_ALLOCATED_MEMORY, |t, id: i64| measure(t, id, Figure::Allocated)),
    native!(thread_bean::GET_THREAD_TOTAL_CPU_TIME_OF_EACH, |t, ids: Handle, results: Handle| {
        measure_each(t, ids, results, Figure::Time(total_time))
    }),
    native!(thread_bean::GET_THREAD_USER_CPU_TIME_OF_EACH, |t, ids: Handle, results: Handle| {
        measure_each(t, ids, results, Figure::Time(user_time))
    }),
    native!(thread_bean::GET_THREAD_ALLOCATED_MEMORY_OF_EACH, |t, ids: Handle, results: Handle| {
        measure_each(t, ids, results, Figure::Allocated)
    }),
    native!(thread_bean::GET_TOTAL_THREAD_ALLOCATED_MEMORY, |t| t.with_threads(|all| all.allocated_bytes()) as i64),
    native!(thread_bean::FIND_DEADLOCKED_THREADS, |t| deadlocked(t, Locks::MonitorsAndSynchronizers)?),
    native!(thread_bean::FIND_MONITOR_DEADLOCKED_THREADS, |t| deadlocked(t, Locks::Monitors)?),
    native!(thread_bean::GET_THREAD_INFO_OF_EACH, |t, ids: Handle, depth: i32, results: Handle| {
        let infos = thread_infos(t, Some(ids), Detail { depth: depth_limit(depth), ..Detail::NO_STACK })?;
        for index in 0..t.obj(infos).length() {
            t.obj(results).set_element(index, t.obj(infos).element(index));
        }
    }),
    native!(thread_bean::DUMP_THREADS, |t, ids: Ref, monitors: bool, synchronizers: bool, depth: i32| {
        let synchronizers = Synchronizers::shown_if(synchronizers);
        thread_infos(t, ids, Detail { depth: depth_limit(depth), monitors, synchronizers })?
    }),
    native!(thread_bean::DUMP_WHOLE_THREADS, |t, ids: Ref, monitors: bool, synchronizers: bool| {
        let synchronizers = Synchronizers::shown_if(synchronizers);
        thread_infos(t, ids, Detail { depth: usize::MAX, monitors, synchronizers })?
    }),
    native!(vm_management::IS_THREAD_CONTENTION_MONITORING_ENABLED, |_| contention::IS_TIMED.load(Relaxed)),
    native!(thread_bean::SET_THREAD_CONTENTION_MONITORING_ENABLED, |t, on: bool| {
        let was_on = contention::IS_TIMED.swap(on, Relaxed);
        if on && !was_on {
            restart_contention_clocks(t);
        }
    }),
    // The library only calls it for all threads, just before it turns the timing on.
    native!(thread_bean::RESET_CONTENTION_TIMES, |_| ()),
];

/// A thread that is blocked or waits already is timed from now on.
fn restart_contention_clocks(t: &mut Thread) {
    t.stop_the_world(|world| {
        for stack in world.stacks {
            stack.contention.restart_clock(world.current.carrier_of(stack).and_then(|it| Status::of(it).delay()));
        }
    });
}

#[derive(Clone, Copy)]
enum Figure {
    Time(fn(&ThreadState) -> i64),
    /// The thread must stand still for this.
    Allocated,
}

impl Figure {
    fn of(self, stack: Stack) -> i64 {
        match self {
            Figure::Time(clock) => clock(&stack),
            Figure::Allocated => stack.allocated_bytes() as i64,
        }
    }
}

fn measure(t: &mut Thread, id: i64, figure: Figure) -> i64 {
    if id == CURRENT_THREAD {
        return figure.of(t.stack());
    }
    t.with_threads(|threads| {
        let has_id = |thread: &&ThreadState| threads.current.carrier_of(thread).map(snapshots::id_of) == Some(id);
        let measured = threads.iter().find(has_id).and_then(|thread| match figure {
            Figure::Time(clock) => Some(clock(thread)),
            Figure::Allocated => threads.handshake(thread, |stack| figure.of(stack)),
        });
        measured.unwrap_or(UNMEASURED)
    })
}

fn measure_each(t: &mut Thread, ids: Handle, results: Handle, figure: Figure) {
    let figures: Vec<i64> =
        t.obj(ids).as_slice::<i64>().to_vec().into_iter().map(|id| measure(t, id, figure)).collect();
    t.obj(results).write_elements(0, &figures);
}

fn total_time(thread: &ThreadState) -> i64 {
    thread.cpu_clock().map_or(0, read_nanos)
}

fn user_time(thread: &ThreadState) -> i64 {
    // Linux keeps a clock's kind in its low bits.
    const KIND_MASK: libc::clockid_t = 3;
    const USER_TIME: libc::clockid_t = 1;
    thread.cpu_clock().map_or(0, |clock| read_nanos(clock & !KIND_MASK | USER_TIME))
}

fn deadlocked<'s>(t: &mut Thread<'s>, locks: Locks) -> Result<Ref<'s>> {
    let threads = snapshots::of_all(t, Detail::NO_STACK);
    let stuck = snapshots::deadlocks(t, &threads, locks).concat();
    if stuck.is_empty() {
        return Ok(None);
    }
    upcalls::array_of(t, &library::thread::CLASS, stuck.iter().map(|&index| threads[index].thread)).map(Some)
}

/// A negative depth has no limit.
fn depth_limit(depth: i32) -> usize {
    usize::try_from(depth).unwrap_or(usize::MAX)
}

/// A `ThreadInfo[]` for the ids, or for all threads.
fn thread_infos<'s>(t: &mut Thread<'s>, ids: Ref, detail: Detail) -> Result<Handle<'s>> {
    let ids: Option<Vec<i64>> = t.get(ids).map(|ids| ids.as_slice().to_vec());
    let threads = match &ids {
        Some(ids) => snapshots::of_ids(t, ids, detail),
        None => snapshots::of_all(t, detail),
    };
    let by_id: FxHashMap<i64, &Snapshot> = threads.iter().map(|thread| (thread.id, thread)).collect();
    let ids = ids.unwrap_or_else(|| threads.iter().map(|thread| thread.id).collect());
    upcalls::make_array(t, &library::thread_info::CLASS, ids, |t, id| {
        by_id.get(&id).map(|thread| thread_info(t, thread)).transpose()
    })
}

fn thread_info<'s>(t: &mut Thread<'s>, thread: &Snapshot) -> Result<Handle<'s>> {
    let trace = traces::new_elements(t, &thread.frames)?;
    let held = thread.monitors.iter().filter(|(_, at)| *at < thread.frames.len());
    let (monitors, depths): (Vec<Handle>, Vec<i32>) = held.map(|&(monitor, at)| (monitor, at as i32)).unzip();
    let monitors = upcalls::array_of(t, &library::object::CLASS, monitors)?;
    let depths = heap::array_from(t, &depths)?;
    let owned = upcalls::array_of(t, &library::object::CLASS, thread.synchronizers.iter().copied())?;
    let count = |delays: Delays| delays.count as i64;
    let millis = |delays: Delays| delays.time.map_or(UNMEASURED, |time| time.as_millis() as i64);
    let bit = |is_set: bool, bit: i32| if is_set { bit } else { 0 };
    let state = thread.status as i32 | bit(thread.is_suspended, SUSPENDED) | bit(thread.is_in_native, IN_NATIVE);
    let arguments = [
        [thread.thread.into(), state.into(), thread.blocker.into(), thread.owner.into()],
        [count(thread.blocked), millis(thread.blocked), count(thread.waited), millis(thread.waited)].map(Value::from),
        [trace, monitors, depths, owned].map(Value::from),
    ];
    upcalls::construct(t, &library::thread_info::CONSTRUCTOR, &arguments.concat())
}
