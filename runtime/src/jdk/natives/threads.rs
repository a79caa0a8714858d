//! `java.lang.Thread`.

use super::binding::native;
use super::{stack, system};
use crate::arch::os_thread;
use crate::classes::derive::arrays;
use crate::classes::load;
use crate::heap::{self, strings};
use crate::library::{self, errors, jdk};
use crate::model::Obj;
use crate::options::options;
use crate::services::java_threads;
use crate::thread::frames::Frame;
use crate::thread::{Handle, NativeFn, Ref, Result, Thread, ThreadState};
use crate::tooling::stack_traces;
use crate::upcalls;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "currentThread" => |t, _, _| Ok(Obj::bits(t.mounted())),
        "currentCarrierThread" => |t, _, _| Ok(Obj::bits(t.carrier())),
        "setCurrentThread" => native!(|t, _: Ref, thread: Handle| t.mount(t.obj(thread))),
        "start0" => native!(|t, this: Handle| java_threads::start(t, this)?),
        "yield" | "yield0" => native!(|t| t.natively(std::thread::yield_now)),
        "sleep" => native!(|t, millis: i64| t.sleep(Duration::from_millis(system::timeout(t, millis)?))?),
        "sleep0" | "sleepNanos0" => native!(|t, nanos: i64| t.sleep(Duration::from_nanos(system::timeout(t, nanos)?))?),
        "isAlive" => native!(|t, this: Handle| ThreadState::of(t.obj(this)).is_some()),
        "holdsLock" => native!(|t, object: Handle| t.stack().holds_lock(t.obj(object))),
        "interrupt0" => native!(|t, this: Handle| if let Some(thread) = ThreadState::of(t.obj(this)) {
            if jdk().sets_interrupt_status {
                t.obj(this).set(&library::thread::INTERRUPTED, true);
            }
            thread.interrupt();
        }),
        "isInterrupted" => native!(|t, this: Handle, clear: bool| {
            let set = t.obj(this).get(&library::thread::INTERRUPTED);
            if set && clear {
                t.obj(this).set(&library::thread::INTERRUPTED, false);
            }
            set && ThreadState::of(t.obj(this)).is_some()
        }),
        "getThreads" | "getAllThreads" => native!(|t| {
            let alive = java_threads::all(t);
            upcalls::array_of(t, &library::thread::CLASS, alive)?
        }),
        "dumpThreads" => native!(|t, threads: Handle| all_traces(t, threads)?),
        "getStackTrace0" => native!(|t, this: Handle| {
            let mut trace = stack_traces::of(t, this);
            if let (Some(frames), depth @ 1..) = (&mut trace, options().stack_traces.max_depth) {
                frames.truncate(depth);
            }
            elements(t, trace)?
        }),
        "countStackFrames" => {
            native!(|t, this: Handle| stack_traces::of(t, this).map_or(0, |trace| trace.len() as i32))
        }
        "getNextThreadIdOffset" => native!(|_| {
            static NEXT_ID: std::sync::LazyLock<AtomicU64> = std::sync::LazyLock::new(|| jdk().first_thread_id.into());
            NEXT_ID.as_ptr() as i64
        }),
        "scopedValueCache" => |t, _, _| Ok(Obj::bits(t.scoped_value_cache())),
        "setScopedValueCache" => native!(|t, cache: Ref| t.set_scoped_value_cache(t.get(cache))),
        // Bindings are only searched for after a `VirtualMachineError` has cleared them.
        "findScopedValueBindings" => native!(|_| ()),
        // Another thread may be ending, so only a thread's own renaming reaches the system.
        "setNativeName" => native!(|t, this: Handle, name: Handle| if t.carrier() == Some(t.obj(this)) {
            os_thread::rename(&strings::to_rust(t.obj(name)));
        }),
        "setPriority0" | "clearInterruptEvent" | "ensureMaterializedForStackWalk" => native!(|_| ()),
        "stop0" | "suspend0" | "resume0" => |t, method, _| {
            let name = method.to_string();
            Err(t
                .throw(&errors::UNSUPPORTED_OPERATION, format!("rjit does not support {}", name.trim_end_matches('0'))))
        },
        _ => return None,
    })
}

fn elements<'s>(t: &mut Thread<'s>, trace: Option<Vec<Frame>>) -> Result<Ref<'s>> {
    trace.map(|trace| stack::new_elements(t, &trace)).transpose()
}

fn all_traces<'s>(t: &mut Thread<'s>, threads: Handle) -> Result<Handle<'s>> {
    let element = load::load_known(t, &library::stack_trace_element::CLASS)?;
    let trace = arrays::array_of(t, element)?;
    let class = arrays::array_of(t, trace)?;
    let traces = heap::new_array(t, class, t.obj(threads).length())?;
    for index in 0..t.obj(threads).length() {
        t.scope(|t| {
            let frames = stack_traces::of(t, t.non_null(t.element(threads, index))?);
            let trace = elements(t, frames)?;
            t.set_element(traces, index, trace);
            Ok(())
        })?;
        t.poll_if_requested();
    }
    Ok(traces)
}
