//! `java.lang.Thread`.

use super::binding::{Native, native};
use super::{system, traces};
use crate::arch::os_thread;
use crate::classes::derive::arrays;
use crate::classes::load;
use crate::heap::{self, strings};
use crate::library::{self, jdk};
use crate::options::options;
use crate::services::java_threads;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Ref, Result, Thread, ThreadState};
use crate::tooling::stack_traces;
use crate::upcalls;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

pub static NATIVES: &[Native] = &[
    native!(thread::CURRENT_THREAD, |t| t.nullable(t.mounted())),
    native!(thread::CURRENT_CARRIER_THREAD, |t| t.nullable(t.carrier())),
    native!(thread::SCOPED_VALUE_CACHE, |t| t.nullable(t.scoped_value_cache())),
    native!(thread::SLEEP_MILLIS, |t, millis: i64| t.sleep(Duration::from_millis(system::timeout(t, millis)?))?),
    native!(thread::SET_CURRENT_THREAD, |t, _: Ref, thread: Handle| t.mount(t.obj(thread))),
    native!(thread::START, |t, this: Handle| java_threads::start(t, this)?),
    native!(thread::YIELD, |t| t.natively(std::thread::yield_now)),
    native!(thread::SLEEP_NANOS, |t, nanos: i64| t.sleep(Duration::from_nanos(system::timeout(t, nanos)?))?),
    native!(thread::IS_ALIVE, |t, this: Handle| ThreadState::of(t.obj(this)).is_some()),
    native!(thread::HOLDS_LOCK, |t, object: Handle| t.stack().holds_lock(t.obj(object))),
    native!(thread::INTERRUPT, |t, this: Handle| {
        if let Some(thread) = ThreadState::of(t.obj(this)) {
            if jdk().sets_interrupt_status {
                t.obj(this).set(&library::thread::INTERRUPTED, true);
            }
            thread.interrupt();
        }
    }),
    native!(thread::IS_INTERRUPTED, |t, this: Handle, clear: bool| {
        let set = t.obj(this).get(&library::thread::INTERRUPTED);
        if set && clear {
            t.obj(this).set(&library::thread::INTERRUPTED, false);
        }
        set && ThreadState::of(t.obj(this)).is_some()
    }),
    native!(thread::GET_THREADS | thread_bean::GET_THREADS, |t| {
        let alive = java_threads::all(t);
        upcalls::array_of(t, &library::thread::CLASS, alive)?
    }),
    native!(thread::DUMP_THREADS, |t, threads: Handle| all_traces(t, threads)?),
    native!(thread::GET_STACK_TRACE, |t, this: Handle| {
        let mut trace = stack_traces::of(t, this);
        if let (Some(frames), depth @ 1..) = (&mut trace, options().stack_traces.max_depth) {
            frames.truncate(depth);
        }
        elements(t, trace)?
    }),
    native!(thread::COUNT_STACK_FRAMES, |t, this: Handle| {
        stack_traces::of(t, this).map_or(0, |trace| trace.len() as i32)
    }),
    native!(thread::GET_NEXT_THREAD_ID_OFFSET, |_| {
        static NEXT_ID: LazyLock<AtomicU64> = LazyLock::new(|| jdk().first_thread_id.into());
        NEXT_ID.as_ptr() as i64
    }),
    native!(thread::SET_SCOPED_VALUE_CACHE, |t, cache: Ref| t.set_scoped_value_cache(t.get(cache))),
    // Bindings are only searched for after a `VirtualMachineError` has cleared them.
    native!(thread::FIND_SCOPED_VALUE_BINDINGS, |_| ()),
    // Another thread may be ending, so only a thread's own renaming reaches the system.
    native!(thread::SET_NATIVE_NAME, |t, this: Handle, name: Handle| {
        if t.carrier() == Some(t.obj(this)) {
            os_thread::rename(&strings::to_rust(t.obj(name)));
        }
    }),
];

fn elements<'s>(t: &mut Thread<'s>, trace: Option<Vec<Frame>>) -> Result<Ref<'s>> {
    trace.map(|trace| traces::new_elements(t, &trace)).transpose()
}

fn all_traces<'s>(t: &mut Thread<'s>, threads: Handle) -> Result<Handle<'s>> {
    let element = load::load_known(t, &library::stack_trace_element::CLASS)?;
    let trace = arrays::array_of(t, element)?;
    let class = arrays::array_of(t, trace)?;
    let all = heap::new_array(t, class, t.obj(threads).length())?;
    for index in 0..t.obj(threads).length() {
        t.scope(|t| {
            let frames = stack_traces::of(t, t.non_null(t.element(threads, index))?);
            let trace = elements(t, frames)?;
            t.set_element(all, index, trace);
            Ok(())
        })?;
        t.poll_if_requested();
    }
    Ok(all)
}
