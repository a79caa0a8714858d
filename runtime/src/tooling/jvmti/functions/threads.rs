//! What a thread is and does, and the threads of agents.

use super::system::{CPU_TIMER, TimerInfo};
use crate::arch::clock;
use crate::heap::strings;
use crate::jni::JObject;
use crate::library::{self, thread_constants};
use crate::model::Obj;
use crate::services::java_threads;
use crate::thread::{Handle, Ref, Status, Thread, ThreadState, java_thread};
use crate::tooling::jvmti::abi::{self, Answer, Error, Out, require, without_exception};
use crate::tooling::jvmti::callbacks::{self, Argument};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::Environment;
use crate::tooling::jvmti::function::{Call, Function, LIVE, STARTED, function, plain};
use crate::tooling::jvmti::records::{Key, records};
use crate::tooling::jvmti::targets::{self, Target};
use crate::upcalls;
use std::ffi::c_char;

const PRIORITIES: std::ops::RangeInclusive<i32> = 1..=10;
const OF_VIRTUAL_THREADS: i32 = 5;

#[derive(Clone, Copy)]
#[repr(C)]
struct ThreadInfo {
    name: *mut c_char,
    priority: i32,
    is_daemon: bool,
    group: JObject,
    context_class_loader: JObject,
}

pub static FUNCTIONS: &[Function] = &[
    function!(GetCurrentThread = 18, STARTED, Can::NOTHING, |t, call, out: Out<JObject>| out
        .set(call.export(t, t.mounted()))),
    function!(GetAllThreads = 4, LIVE, Can::NOTHING, |t, call, count: Out<i32>, out: Out<*mut JObject>| {
        let all = java_threads::all(t);
        call.give_all(t, &count, &out, all.into_iter().map(|thread| t.obj(thread)))
    }),
    function!(GetThreadState = 17, LIVE, Can::NOTHING, |t, _, thread: JObject, state: Out<i32>| {
        state.set(targets::state_bits(t.obj(targets::thread_object(t, thread)?)))
    }),
    function!(GetThreadInfo = 9, LIVE, Can::NOTHING, |t, call, thread: JObject, info: Out<ThreadInfo>| {
        let thread = targets::thread_object(t, thread)?;
        info.set(describe(t, call, thread)?)
    }),
    function!(InterruptThread = 8, LIVE, Can::SIGNAL_THREAD, |t, _, thread: JObject| interrupt(
        t,
        Target::new(t, thread)?
    )),
    function!(
        RunAgentThread = 12,
        LIVE,
        Can::NOTHING,
        |t, call, thread: JObject, start: usize, data: u64, priority: i32| {
            require(start != 0, Error::NullPointer)?;
            require(PRIORITIES.contains(&priority), Error::InvalidPriority)?;
            let thread = targets::thread_object(t, Some(thread.ok_or(Error::InvalidThread)?))?;
            require(!targets::is_virtual(t.obj(thread)), Error::UnsupportedOperation)?;
            java_thread::PRIORITY.set(t.obj(thread), priority);
            run_agent_thread(t, call.env, thread, start, data)
        }
    ),
    function!(GetThreadLocalStorage = 102, STARTED, Can::NOTHING, |t, call, thread: JObject, data: Out<usize>| {
        let key = key(t, thread)?;
        data.set(records().part(key, call.env).map_or(0, |part| part.storage))
    }),
    function!(SetThreadLocalStorage = 103, STARTED, Can::NOTHING, |t, call, thread: JObject, data: usize| {
        let key = key(t, thread)?;
        records().part_mut(key, call.env).storage = data;
        Ok(())
    }),
    plain!(GetCurrentThreadCpuTimerInfo = 134, STARTED, Can::GET_CURRENT_THREAD_CPU_TIME, |_, info: Out<TimerInfo>| {
        info.set(CPU_TIMER)
    }),
    plain!(GetCurrentThreadCpuTime = 135, STARTED, Can::GET_CURRENT_THREAD_CPU_TIME, |_, nanos: Out<i64>| {
        nanos.set(clock::read_nanos(libc::CLOCK_THREAD_CPUTIME_ID))
    }),
    plain!(GetThreadCpuTimerInfo = 136, LIVE, Can::GET_THREAD_CPU_TIME, |_, info: Out<TimerInfo>| info.set(CPU_TIMER)),
    function!(GetThreadCpuTime = 137, LIVE, Can::GET_THREAD_CPU_TIME, |t, _, thread: JObject, nanos: Out<i64>| {
        let Key::Platform(id) = key(t, thread)? else { return Err(Error::UnsupportedOperation) };
        let time = t.with_threads(|threads| {
            let state = threads.iter().find(|state| state.id() == id)?;
            Some(state.cpu_clock().map_or(0, clock::read_nanos))
        });
        nanos.set(time.ok_or(Error::ThreadNotAlive)?)
    }),
];

/// The current thread may have no object yet.
fn key(t: &Thread, thread: JObject) -> Answer<Key> {
    if thread.is_none() { Ok(Key::of(t)) } else { Target::new(t, thread).map(|target| target.key) }
}

fn group_of<'s>(t: &mut Thread<'s>, thread: Handle) -> Answer<Ref<'s>> {
    if !targets::is_virtual(t.obj(thread)) {
        let group = java_thread::group(t.obj(thread)).filter(|_| Status::of(t.obj(thread)) != Status::Terminated);
        return Ok(t.nullable(group));
    }
    let constants = upcalls::class(t, &thread_constants::CLASS);
    let constants = without_exception(t, constants)?;
    Ok(t.nullable(t.mirror_obj(constants).static_slot(&thread_constants::VIRTUAL_THREAD_GROUP).load()))
}

pub fn allocate_name(name: Option<Obj>) -> Answer<*mut c_char> {
    abi::allocate_text(&name.map(strings::to_mutf8).unwrap_or_default())
}

fn describe(t: &mut Thread<'static>, call: &Call, thread: Handle) -> Answer<ThreadInfo> {
    let group = group_of(t, thread)?;
    let thread = t.obj(thread);
    let is_virtual = targets::is_virtual(thread);
    Ok(ThreadInfo {
        name: allocate_name(thread.get_ref(&library::thread::NAME))?,
        priority: if is_virtual { OF_VIRTUAL_THREADS } else { java_thread::PRIORITY.get(thread) },
        is_daemon: is_virtual || java_thread::DAEMON.get(thread),
        group: call.export(t, t.get(group)),
        context_class_loader: call.export(t, thread.get_ref(&library::thread::CONTEXT_CLASS_LOADER)),
    })
}

pub fn interrupt(t: &mut Thread, target: Target) -> Answer {
    if let Key::Virtual(_) = target.key {
        let interrupted = upcalls::call_virtual(t, target.object, &library::thread::PUBLIC_INTERRUPT, &[]);
        return without_exception(t, interrupted).map(drop);
    }
    let thread = t.obj(target.object);
    thread.set(&library::thread::INTERRUPTED, true);
    ThreadState::of(thread).ok_or(Error::ThreadNotAlive)?.interrupt();
    Ok(())
}

fn run_agent_thread(t: &mut Thread, env: &'static Environment, thread: Handle, start: usize, data: u64) -> Answer {
    java_thread::DAEMON.set(t.obj(thread), true);
    let started = java_threads::start_with(t, thread, move |t| {
        // SAFETY: it is a `jvmtiStartFunction`.
        unsafe { callbacks::call(t, start, env, &[Argument::Jni, Argument::Word(data)]) };
        Ok(())
    });
    without_exception(t, started)
        .map_err(|error| if error == Error::OutOfMemory { error } else { Error::InvalidThread })
}
