//! `java.lang.Thread`.

use super::{native, stack, system};
use crate::field;
use crate::jni::Ref;
use crate::lifecycle::library;
use crate::lifecycle::threads::{self, THREAD};
use crate::model::{Obj, known};
use crate::thread::frames::Frame;
use crate::thread::{Handle, NativeFn, Result, Thread, ThreadState};
use std::sync::atomic::AtomicU64;
use std::time::Duration;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "currentThread" => |t, _, _| Ok(t.object.get() as u64),
        "currentCarrierThread" => |t, _, _| Ok(t.carrier.get() as u64),
        "setCurrentThread" => native!(|t, _: Ref, thread: Handle| t.object.set(t.obj(thread).address())),
        "start0" => native!(|t, this: Handle| threads::start(t, this)?),
        "yield" | "yield0" => native!(|t| t.natively(std::thread::yield_now)),
        "sleep" => native!(|t, millis: i64| t.sleep(Duration::from_millis(system::timeout(t, millis)?))?),
        "sleep0" | "sleepNanos0" => native!(|t, nanos: i64| t.sleep(Duration::from_nanos(system::timeout(t, nanos)?))?),
        "isAlive" => native!(|t, this: Handle| ThreadState::of(t.obj(this)).is_some()),
        "holdsLock" => native!(|t, object: Handle| t.holds_lock(t.obj(object))),
        "interrupt0" => native!(|t, this: Handle| if let Some(thread) = ThreadState::of(t.obj(this)) {
            if known::jdk() == 8 {
                t.obj(this).set(field!(THREAD, "interrupted"), 1u8);
            }
            thread.interrupt();
        }),
        "isInterrupted" => native!(|t, this: Handle, clear: bool| {
            let set = t.obj(this).get::<u8>(field!(THREAD, "interrupted")) != 0;
            if set && clear {
                t.obj(this).set(field!(THREAD, "interrupted"), 0u8);
            }
            set && ThreadState::of(t.obj(this)).is_some()
        }),
        "getThreads" | "getAllThreads" => native!(|t| {
            let alive = all(t);
            library::array_of(t, THREAD, alive, |_, thread| Ok(Some(thread)))?
        }),
        "dumpThreads" => native!(|t, threads: Handle| {
            let threads = (0..t.obj(threads).length()).map(|index| t.non_null(t.element(threads, index)));
            let traces = sample(t, &threads.collect::<Result<Vec<_>>>()?);
            library::array_of(t, "[Ljava/lang/StackTraceElement;", traces, elements)?
        }),
        "getStackTrace0" => native!(|t, this: Handle| {
            let mut trace = sample(t, &[this]).pop().flatten();
            if let (Some(frames), depth @ 1..) = (&mut trace, known::options().stack_traces.max_depth) {
                frames.truncate(depth);
            }
            elements(t, trace)?
        }),
        "countStackFrames" => {
            native!(|t, this: Handle| sample(t, &[this]).pop().flatten().map_or(0, |trace| trace.len() as i32))
        }
        "getNextThreadIdOffset" => native!(|_| {
            // The library numbers the main thread itself: 1 on JDK 21, and 3 later.
            static NEXT_ID: std::sync::LazyLock<AtomicU64> =
                std::sync::LazyLock::new(|| if known::jdk() == 21 { 2 } else { 4 }.into());
            NEXT_ID.as_ptr() as i64
        }),
        "scopedValueCache" => |t, _, _| Ok(t.scoped_value_cache.get() as u64),
        "setScopedValueCache" => native!(|t, cache: Ref| t.scoped_value_cache.set(Obj::bits(t.get(cache)) as usize)),
        // Bindings are only searched for after a `VirtualMachineError` has cleared them.
        "findScopedValueBindings" => native!(|_| ()),
        // Another thread may be ending, so only a thread's own renaming reaches the system.
        "setNativeName" => native!(|t, this: Handle, name: Handle| if t.load(&t.carrier) == Some(t.obj(this)) {
            crate::arch::os_thread::rename(&crate::heap::strings::to_rust(t.obj(name)));
        }),
        "setPriority0" | "clearInterruptEvent" | "ensureMaterializedForStackWalk" => native!(|_| ()),
        "stop0" | "suspend0" | "resume0" => |t, method, _| {
            let name = method.to_string();
            Err(t.throw(
                "java/lang/UnsupportedOperationException",
                format!("rjit does not support {}", name.trim_end_matches('0')),
            ))
        },
        _ => return None,
    })
}

pub fn all(t: &mut Thread) -> Vec<Handle> {
    t.with_threads(|t, threads| {
        let objects = threads.iter().filter_map(|thread| t.load(&thread.carrier));
        objects.filter(|&object| ThreadState::of(object).is_some()).map(|object| t.local(object)).collect()
    })
}

/// The stacks of these threads at one moment; none for a thread that is not alive.
pub fn sample(t: &mut Thread, threads: &[Handle]) -> Vec<Option<Vec<Frame>>> {
    t.stop_the_world(|world| {
        let t = world.current;
        let trace = |frames: &mut dyn Iterator<Item = Frame>| {
            let shown = frames.filter(|frame| !crate::lifecycle::backtrace::is_hidden(frame));
            // The handles keep the classes loaded.
            shown.inspect(|frame| _ = t.mirror(frame.method.class)).collect()
        };
        let carrier = |mounted: Obj| world.threads.iter().find(|carrier| t.load(&carrier.object) == Some(mounted));
        let of = |&thread: &Handle| match ThreadState::of(t.obj(thread)) {
            Some(platform) => Some(trace(&mut platform.carrier_frames())),
            None => carrier(t.obj(thread)).map(|carrier| trace(&mut carrier.frames())),
        };
        threads.iter().map(of).collect()
    })
}

fn elements(t: &mut Thread, trace: Option<Vec<Frame>>) -> Result<Ref> {
    let array = |trace| library::array_of(t, stack::ELEMENT, trace, |t, frame| stack::new_element(t, frame).map(Some));
    trace.map(array).transpose()
}
