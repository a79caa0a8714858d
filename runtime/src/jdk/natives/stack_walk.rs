//! `StackWalker`.

use super::binding::{Native, native};
use super::invoke::{self, Dispatch};
use super::{continuation, traces};
use crate::classfile::Bci;
use crate::heap::strings;
use crate::invoke::member_names;
use crate::library::{self, errors};
use crate::model::{Method, MethodFlags};
use crate::services::backtrace;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::upcalls;

pub static NATIVES: &[Native] = &[
    native!(
        abstract_stack_walker::CALL_STACK_WALK_WITHOUT_CONTINUATION,
        |t, this: Handle, mode: i64, skip: i32, size: i32, start: i32, buffer: Handle| {
            let batch = Batch { buffer, start, size, sizing: Sizing::FromStart };
            begin(t, this, Mode::from_bits_retain(mode), skip, None, batch)?
        }
    ),
    native!(
        abstract_stack_walker::CALL_STACK_WALK,
        |t, this: Handle, mode: i64, skip: i32, _: Ref, frozen: Ref, size: i32, start: i32, buffer: Handle| {
            let batch = Batch { buffer, start, size, sizing: Sizing::FromStart };
            begin(t, this, Mode::from_bits_retain(mode), skip, frozen, batch)?
        }
    ),
    native!(
        abstract_stack_walker::CALL_STACK_WALK_BY_COUNT,
        |t, this: Handle, mode: i32, skip: i32, _: Ref, frozen: Ref, size: i32, start: i32, buffer: Handle| {
            let batch = Batch { buffer, start, size, sizing: Sizing::OfBuffer };
            begin(t, this, Mode::from_bits_retain(mode.into()), skip, frozen, batch)?
        }
    ),
    native!(
        abstract_stack_walker::FETCH_STACK_FRAMES,
        |t, _: Ref, mode: i64, anchor: i64, size: i32, start: i32, buffer: Handle| {
            let batch = Batch { buffer, start, size, sizing: Sizing::FromStart };
            resume(t, anchor, Mode::from_bits_retain(mode), batch)?
        }
    ),
    native!(
        abstract_stack_walker::FETCH_STACK_FRAMES_BY_COUNT,
        |t, _: Ref, mode: i32, anchor: i64, _last_count: i32, size: i32, start: i32, buffer: Handle| {
            let batch = Batch { buffer, start, size, sizing: Sizing::OfBuffer };
            let end = resume(t, anchor, Mode::from_bits_retain(mode.into()), batch)?;
            end - start
        }
    ),
    native!(abstract_stack_walker::SET_CONTINUATION, |_| ()),
    native!(stack_trace_element::INIT_FROM_FRAME_INFO, |t, element: Handle, info: Handle| {
        let method = method_of_info(t, info)?;
        let bci = t.obj(info).get(&library::stack_frame_info::BCI);
        let version = t.obj(info).get(&library::stack_frame_info::VERSION) as usize;
        let definition = method.definition().versions().nth(version).unwrap_or(method.definition());
        let bci = (!method.is_native()).then_some(Bci(bci as u16));
        traces::fill_element(t, element, Frame { method, bci, definition })?
    }),
    native!(stack_frame_info::EXPAND_STACK_FRAME_INFO, |t, info: Handle| {
        let method = method_of_info(t, info)?;
        if t.obj(info).get_ref(&library::stack_frame_info::NAME).is_none() {
            let ty = strings::from_mutf8(t, method.descriptor())?;
            t.set_field(info, &library::stack_frame_info::TYPE, ty);
            let name = strings::intern_mutf8(t, method.name())?;
            t.set_field(info, &library::stack_frame_info::NAME, name);
        }
    }),
    native!(stack_stream_factory::CHECK_STACK_WALK_MODES, |_| true),
];

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Mode: i64 {
        const CLASSES_ONLY = 0x2;
        const FOR_CALLER = 0x4;
        const SHOW_HIDDEN = 0x20;
        const WITH_MONITORS = 0x100;
    }
}

/// The bits of a `ClassFrameInfo`'s flags that describe the method.
const METHOD_FLAGS: i32 = 0xff_ffff;

/// The part of the library's buffer that is to be filled.
#[derive(Clone, Copy)]
struct Batch<'s> {
    buffer: Handle<'s>,
    start: i32,
    size: i32,
    sizing: Sizing,
}

#[derive(Clone, Copy)]
enum Sizing {
    /// The size is that of the batch.
    FromStart,
    /// The size includes the slots before the start, and the library wants to be told the count of frames.
    OfBuffer,
}

/// The frames that a walk has yet to deliver, last first, each with the monitors that it holds if those are wanted.
/// Its address is the library's anchor.
type Walk<'s> = Vec<(Frame, Vec<Handle<'s>>)>;

fn with_monitors<'s>(t: &Thread<'s>) -> impl Iterator<Item = (Frame, Vec<Handle<'s>>)> {
    let mut locked = t.stack().locked_objects();
    t.stack().frames_with_locks().take(t.frames().count()).map(move |(frame, held)| {
        let mut monitors: Vec<Handle> = locked.by_ref().take(held).map(|monitor| t.local(monitor)).collect();
        monitors.reverse();
        (frame, monitors)
    })
}

/// Walks a frozen continuation if there is one, and otherwise this thread.
fn begin<'s>(
    t: &mut Thread<'s>,
    walker: Handle,
    mode: Mode,
    skip: i32,
    frozen: Ref,
    batch: Batch,
) -> Result<Value<'s>> {
    let is_own = |frame: &Frame| {
        let class = frame.method.class;
        let base = &library::abstract_stack_walker::CLASS;
        class.is(base)
            || class.superclass.is_some_and(|class| class.is(base))
            || class.is(&library::stack_walker::CLASS)
    };
    let alone = |frame| (frame, Vec::new());
    let mut walk: Walk = match t.get(frozen) {
        Some(frozen) => continuation::frames(frozen).into_iter().map(alone).collect(),
        None if mode.contains(Mode::WITH_MONITORS) => with_monitors(t).skip_while(|(frame, _)| is_own(frame)).collect(),
        None => t.frames().skip_while(is_own).map(alone).collect(),
    };
    walk.drain(..walk.len().min(skip as usize));
    let shows_hidden = mode.contains(Mode::SHOW_HIDDEN) && !mode.contains(Mode::FOR_CALLER);
    walk.retain(|(frame, _)| shows_hidden || !backtrace::is_hidden(frame));
    walk.reverse();
    let end = deliver(t, &mut walk, mode, batch)?;
    let anchor = std::ptr::from_mut(&mut walk) as i64;
    let size = match batch.sizing {
        Sizing::FromStart => batch.size,
        Sizing::OfBuffer => end - batch.start,
    };
    let values = [anchor.into(), skip.into(), size.into(), batch.start.into(), end.into()];
    upcalls::call_virtual(t, walker, &library::abstract_stack_walker::DO_STACK_WALK, &values)
}

fn resume(t: &mut Thread, anchor: i64, mode: Mode, batch: Batch) -> Result<i32> {
    // SAFETY: the library only passes the anchor of a walk that is in progress on this thread.
    let walk = unsafe { &mut *(anchor as *mut Walk) };
    deliver(t, walk, mode, batch)
}

/// Fills the batch, and returns the index at which it stopped.
fn deliver(t: &mut Thread, walk: &mut Walk, mode: Mode, batch: Batch) -> Result<i32> {
    let Batch { buffer, start, size, sizing } = batch;
    let wanted_end = match sizing {
        Sizing::FromStart => start + size,
        Sizing::OfBuffer => size,
    };
    let end = wanted_end.min(t.obj(buffer).length() as i32);
    let holds_classes = mode.contains(Mode::CLASSES_ONLY) && !library::class_frame_info::CLASS.exists();
    for index in start..end {
        let Some((frame, monitors)) = walk.pop() else { return Ok(index) };
        if holds_classes {
            if mode.contains(Mode::FOR_CALLER) && index == start {
                refuse_sensitive_caller(t, frame.method)?;
            }
            t.set_element(buffer, index as usize, t.mirror(frame.method.class));
        } else {
            let info = t.non_null(t.element(buffer, index as usize))?;
            fill_info(t, info, mode, frame, monitors)?;
        }
    }
    Ok(end.max(start))
}

fn refuse_sensitive_caller(t: &Thread, method: &Method) -> Result<()> {
    if !method.flags().contains(MethodFlags::CALLER_SENSITIVE) {
        return Ok(());
    }
    let message =
        format!("StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.external_name());
    Err(t.throw(&errors::UNSUPPORTED_OPERATION, message))
}

fn fill_info(t: &mut Thread, info: Handle, mode: Mode, frame: Frame, monitors: Vec<Handle>) -> Result<()> {
    let Frame { method, bci, definition } = frame;
    let is_class_only = mode.contains(Mode::CLASSES_ONLY);
    if library::class_frame_info::CLASS.exists() {
        let subject = if is_class_only { t.mirror(method.class) } else { invoke::new_resolved_method(t, method)? };
        t.set_field(info, &library::class_frame_info::CLASS_OR_MEMBER_NAME, subject);
        let kept = t.obj(info).get(&library::class_frame_info::FLAGS) & !METHOD_FLAGS;
        t.obj(info).set(&library::class_frame_info::FLAGS, kept | invoke::method_flags(method));
    } else {
        let member = t.non_null(t.field(info, &library::stack_frame_info::MEMBER_NAME))?;
        invoke::describe_method(t, member, method, method.class, Dispatch::None)?;
    }
    if !is_class_only {
        t.obj(info).set(&library::stack_frame_info::BCI, bci.map_or(0, |bci| i32::from(bci.0)));
        t.obj(info).set(&library::stack_frame_info::VERSION, definition.version() as u32);
    }
    if !monitors.is_empty() {
        let array = upcalls::array_of(t, &library::object::CLASS, monitors)?;
        t.set_field(info, &library::live_stack_frame_info::MONITORS, array);
    }
    Ok(())
}

fn method_of_info(t: &Thread, info: Handle) -> Result<&'static Method> {
    let method = if library::class_frame_info::CLASS.exists() {
        t.obj(info).get_ref(&library::class_frame_info::CLASS_OR_MEMBER_NAME).and_then(invoke::resolved_method)
    } else {
        t.obj(info).get_ref(&library::stack_frame_info::MEMBER_NAME).and_then(member_names::target)
    };
    method.ok_or_else(|| t.null_pointer())
}
