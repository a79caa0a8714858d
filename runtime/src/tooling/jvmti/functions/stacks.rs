//! Stack traces.

use crate::jni::JObject;
use crate::thread::located::Located;
use crate::thread::{Handle, Thread, ThreadState, World};
use crate::tooling::jvmti::abi::{self, Answer, Error, In, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Call, Function, LIVE, function};
use crate::tooling::jvmti::ids::{self, MethodId};
use crate::tooling::jvmti::records::Key;
use crate::tooling::jvmti::targets::{self, Target, View};

#[derive(Clone, Copy)]
#[repr(C)]
struct FrameInfo {
    method: MethodId,
    location: i64,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct StackInfo {
    thread: JObject,
    state: i32,
    frames: *mut FrameInfo,
    frame_count: i32,
}

struct Trace {
    thread: Handle<'static>,
    state: i32,
    frames: Vec<FrameInfo>,
}

pub static FUNCTIONS: &[Function] = &[
    function!(GetFrameCount = 16, LIVE, Can::NOTHING, |t, _, thread: JObject, count: Out<i32>| {
        count.set(Target::new(t, thread)?.inspect(t, |_, view| Ok(view.frames.len() as i32))?)
    }),
    function!(
        GetFrameLocation = 19,
        LIVE,
        Can::NOTHING,
        |t, _, thread: JObject, depth: i32, method: Out<MethodId>, location: Out<i64>| {
            let frame = Target::new(t, thread)?.inspect(t, |_, view| Ok(describe(&view.frame(depth)?)))?;
            method.set(frame.method)?;
            location.set(frame.location)
        }
    ),
    function!(
        GetStackTrace = 104,
        LIVE,
        Can::NOTHING,
        |t, _, thread: JObject, start: i32, most: i32, frames: Out<FrameInfo>, count: Out<i32>| {
            let most = limit(most)?;
            let trace = Target::new(t, thread)?.inspect(t, |_, view| {
                // A negative start counts from the bottom.
                let first =
                    if start < 0 { view.frames.len().checked_add_signed(start as isize) } else { Some(start as usize) };
                let first =
                    first.filter(|&first| start == 0 || first < view.frames.len()).ok_or(Error::IllegalArgument)?;
                Ok(trace(&view.frames[first..], most))
            })?;
            frames.fill(&trace)?;
            count.set(trace.len() as i32)
        }
    ),
    function!(
        GetAllStackTraces = 100,
        LIVE,
        Can::NOTHING,
        |t, call, most: i32, out: Out<*mut StackInfo>, count: Out<i32>| {
            let most = limit(most)?;
            let traces: Vec<Trace> = t.stop_the_world(|world| {
                let t = world.current;
                let threads = world.stacks.iter().filter_map(|stack| t.carrier_of(stack));
                threads
                    .filter(|&thread| ThreadState::of(thread).is_some())
                    .map(|it| take(world, t.local(it), most))
                    .collect()
            });
            count.set(traces.len() as i32)?;
            out.set(pack(t, call, &traces)?)
        }
    ),
    function!(
        GetThreadListStackTraces = 101,
        LIVE,
        Can::NOTHING,
        |t, call, count: i32, list: In<JObject>, most: i32, out: Out<*mut StackInfo>| {
            let most = limit(most)?;
            require(list.all(count)?.iter().all(Option::is_some), Error::InvalidThread)?;
            let threads =
                list.all(count)?.iter().map(|&it| targets::thread_object(t, it)).collect::<Answer<Vec<_>>>()?;
            let traces: Vec<Trace> =
                t.stop_the_world(|world| threads.iter().map(|&it| take(world, it, most)).collect());
            out.set(pack(t, call, &traces)?)
        }
    ),
];

fn limit(most: i32) -> Answer<usize> {
    usize::try_from(most).map_err(|_| Error::IllegalArgument)
}

fn describe(located: &Located) -> FrameInfo {
    FrameInfo { method: MethodId::of_frame(located.frame), location: ids::location(located.frame) }
}

fn trace(frames: &[Located], most: usize) -> Vec<FrameInfo> {
    frames.iter().take(most).map(describe).collect()
}

fn take(world: &World<'_, 'static>, thread: Handle<'static>, most: usize) -> Trace {
    let t = world.current;
    let view = targets::key_of(t.obj(thread)).and_then(|key| match key {
        Key::Platform(id) => world.stacks.iter().find(|stack| stack.id() == id).map(|&stack| View::of_platform(stack)),
        Key::Virtual(_) => Some(Target { object: thread, key }.view_of_virtual(t, world.stacks)),
    });
    let frames = view.map(|view| trace(&view.frames, most)).unwrap_or_default();
    Trace { thread, state: targets::state_bits(t.obj(thread)), frames }
}

/// The agent frees all with one call, so the frames follow the records in one block.
fn pack(t: &Thread<'static>, call: &Call, traces: &[Trace]) -> Answer<*mut StackInfo> {
    let frame_bytes: usize = traces.iter().map(|trace| size_of_val(&*trace.frames)).sum();
    let block = abi::allocate(traces.len() * size_of::<StackInfo>() + frame_bytes)?.cast::<StackInfo>();
    let mut frames = block.wrapping_add(traces.len()).cast::<FrameInfo>();
    for (index, trace) in traces.iter().enumerate() {
        let thread = call.export(t, Some(t.obj(trace.thread)));
        // SAFETY: the block has room for all of it.
        unsafe {
            Out::at(block.add(index)).set(StackInfo {
                thread,
                state: trace.state,
                frames,
                frame_count: trace.frames.len() as i32,
            })?;
            Out::at(frames).fill(&trace.frames)?;
        }
        frames = frames.wrapping_add(trace.frames.len());
    }
    Ok(block)
}
