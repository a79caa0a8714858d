//! Stack traces, callers and `StackWalker`.

use super::binding::native;
use super::{class, continuation, invoke};
use crate::classes::namespace::loaders;
use crate::classfile::{self, Bci};
use crate::heap::strings;
use crate::invoke::member_names;
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Method, MethodFlags, Obj};
use crate::options::options;
use crate::services::backtrace;
use crate::services::reflection::optional_string;
use crate::thread::frames::Frame;
use crate::thread::{Arguments, Handle, NativeFn, Ref, Result, Thread, Value};
use crate::upcalls;

const ELEMENT: &str = "java/lang/StackTraceElement";
const INFO: &str = "java/lang/StackFrameInfo";
const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class, name) {
        ("java/lang/Throwable", "fillInStackTrace") => native!(|t, this: Handle| {
            // An exception without a trace is better than another in its place.
            backtrace::fill(t, this).unwrap_or_else(|throw| t.discard(throw));
            this
        }),
        ("java/lang/Throwable", "getStackTraceDepth") => native!(|t, this: Handle| recorded(t, this).len() as i32),
        ("java/lang/Throwable", "getStackTraceElement") => native!(|t, this: Handle, index: i32| {
            let frame = backtrace::frame(backtrace::of(t.obj(this)), index as usize);
            new_element(t, frame.ok_or_else(|| t.throw_bare(&errors::INDEX_OUT_OF_BOUNDS))?)?
        }),
        (ELEMENT, "initStackTraceElements") => native!(|t, elements: Handle, source: Handle| {
            let frames = if jdk().passes_throwable_for_trace { recorded(t, source) } else { read(Some(t.obj(source))) };
            for (index, frame) in frames.into_iter().take(t.obj(elements).length()).enumerate() {
                t.scope(|t| fill_element(t, t.non_null(t.element(elements, index))?, frame))?;
            }
        }),
        (ELEMENT, "initStackTraceElement") => native!(|t, element: Handle, info: Handle| {
            let (method, bci) = (method_of_info(t, info)?, t.obj(info).get(&library::stack_frame_info::BCI));
            let version = t.obj(info).get(&library::stack_frame_info::VERSION) as usize;
            let definition = method.definition().versions().nth(version).unwrap_or(method.definition());
            let bci = (!method.is_native()).then_some(Bci(bci as u16));
            fill_element(t, element, Frame { method, bci, definition })?
        }),
        (INFO, "expandStackFrameInfo") => native!(|t, info: Handle| {
            let method = method_of_info(t, info)?;
            if t.obj(info).get_ref(&library::stack_frame_info::NAME).is_none() {
                let ty = strings::from_mutf8(t, method.descriptor())?;
                t.set_field(info, &library::stack_frame_info::TYPE, ty);
                let name = strings::intern_mutf8(t, method.name())?;
                t.set_field(info, &library::stack_frame_info::NAME, name);
            }
        }),
        ("java/lang/NullPointerException", "getExtendedNPEMessage") => native!(|t, this: Handle| {
            let origin = backtrace::origin(backtrace::of(t.obj(this)));
            let origin = origin.filter(|_| options().explain_null_pointers != Some(false));
            let message = origin.and_then(|at| {
                classfile::null_pointer_message(&at.definition.file, at.method.member_in(at.definition), at.bci?)
            });
            message.map(|message| strings::from_rust(t, &message)).transpose()?
        }),
        ("Reflection", "getCallerClass") => |t, method, arguments| {
            // JDK 8 has a form that takes a depth. The first two frames are this method and the one that asks.
            let depth = if method.argument_count == 1 { arguments.bits(0) as usize } else { 2 };
            let caller = t.frames().take(2).chain(t.frames().skip(2).filter(is_caller)).nth(depth);
            let caller = caller.map(|frame| t.mirror(frame.method.class));
            Ok(Value::from(caller).bits(t))
        },
        ("java/lang/SecurityManager", "getClassContext") => native!(|t| {
            let classes: Vec<_> =
                callers(t).filter(|frame| !frame.method.is_native()).map(|frame| frame.method.class).collect();
            upcalls::class_array(t, &classes)?
        }),
        ("VM", "latestUserDefinedLoader0" | "latestUserDefinedLoader") => native!(|t| {
            let classes = callers(t).map(|frame| frame.method.class).filter(|class| !class.flags.accessor);
            let user = classes.map(|class| class.loader).find(|loader| !loader.is_bootstrap() && !loader.platform);
            user.and_then(|loader| loaders::object_of(t, loader))
        }),
        ("java/lang/StackStreamFactory", "checkStackWalkModes") => native!(|_| true),
        (WALKER, "callStackWalk") => begin_walk,
        (WALKER, "fetchStackFrames") => continue_walk,
        (WALKER, "setContinuation") => native!(|_| ()),
        _ => return None,
    })
}

/// The frames of reflection and method handles do not count as callers.
fn is_caller(Frame { method, .. }: &Frame) -> bool {
    let is_accessor = || method.class.ancestry().any(|class| class.is(&library::method_accessor::CLASS));
    let is_invoke = method.is_named_as(&library::method::INVOKE);
    let trusted = method.class.loader.is_bootstrap() || method.class.flags.accessor;
    !(method.flags().contains(MethodFlags::COMPILED_LAMBDA_FORM) || trusted && (is_invoke || is_accessor()))
}

fn callers(t: &Thread) -> impl Iterator<Item = Frame> {
    t.frames().filter(is_caller)
}

fn recorded(t: &Thread, throwable: Handle) -> Vec<Frame> {
    read(backtrace::of(t.obj(throwable)))
}

fn read(recorded: Option<Obj>) -> Vec<Frame> {
    if let Some(backtrace) = recorded {
        event::emit(|| Event::BacktraceRead { backtrace });
    }
    backtrace::frames(recorded)
}

pub fn new_elements<'s>(t: &mut Thread<'s>, frames: &[Frame]) -> Result<Handle<'s>> {
    upcalls::make_array(t, &library::stack_trace_element::CLASS, frames, |t, &frame| new_element(t, frame).map(Some))
}

fn new_element<'s>(t: &mut Thread<'s>, frame: Frame) -> Result<Handle<'s>> {
    let element = upcalls::allocate(t, &library::stack_trace_element::CLASS)?;
    fill_element(t, element, frame).map(|()| element)
}

fn fill_element(t: &mut Thread, element: Handle, frame: Frame) -> Result<()> {
    let (method, class) = (frame.method, frame.method.class);
    // `java` no longer names the file of code that has been replaced, since the line would mislead.
    let file =
        frame.definition.file.source_file().filter(|_| frame.definition.is_latest() || jdk().names_replaced_sources);
    let declaring_class = class::name(t, class)?;
    t.set_field(element, &library::stack_trace_element::DECLARING_CLASS, declaring_class);
    let method_name = class::interned(t, Some(method.name()))?;
    t.set_field(element, &library::stack_trace_element::METHOD_NAME, method_name);
    let file_name = class::interned(t, file)?;
    t.set_field(element, &library::stack_trace_element::FILE_NAME, file_name);
    let line = if frame.bci.is_none() { -2 } else { frame.line_number().map_or(-1, i32::from) };
    t.obj(element).set(&library::stack_trace_element::LINE_NUMBER, line);
    if jdk().has_modules {
        t.set_field(element, &library::stack_trace_element::DECLARING_CLASS_OBJECT, t.mirror(class));
        t.set_field(
            element,
            &library::stack_trace_element::CLASS_LOADER_NAME,
            loaders::object_of(t, class.loader).and_then(|loader| t.field(loader, &library::class_loader::NAME)),
        );
        let module_name = class::interned(t, class.module.name.as_deref().map(str::as_bytes))?;
        t.set_field(element, &library::stack_trace_element::MODULE_NAME, module_name);
        let module_version = optional_string(t, class.module.version.get().map(String::as_bytes))?;
        t.set_field(element, &library::stack_trace_element::MODULE_VERSION, module_version);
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

const CLASSES_ONLY: u64 = 0x2;
const FOR_CALLER: u64 = 0x4;
const SHOW_HIDDEN: u64 = 0x20;
const WITH_MONITORS: u64 = 0x100;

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

fn begin_walk(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let count = usize::from(method.argument_count);
    let (mode, skip) = (arguments.bits(1), arguments.bits(2) as i32);
    let (size, start) = (arguments.bits(count - 3) as i32, arguments.bits(count - 2) as i32);
    let (walker, buffer) = (t.non_null(arguments.get(0))?, t.non_null(arguments.get(count - 1))?);
    let own = |frame: &Frame| {
        let class = frame.method.class;
        class == method.class || class.superclass == Some(method.class) || class.is(&library::stack_walker::CLASS)
    };
    let shown = |frame: &Frame| mode & SHOW_HIDDEN != 0 && mode & FOR_CALLER == 0 || !backtrace::is_hidden(frame);
    let alone = |frame| (frame, Vec::new());
    let mut walk: Walk = match t.get(if jdk().has_continuations { arguments.get(4) } else { None }) {
        Some(frozen) => continuation::frames(frozen).into_iter().map(alone).collect(),
        None if mode & WITH_MONITORS != 0 => with_monitors(t).skip_while(|(frame, _)| own(frame)).collect(),
        None => t.frames().skip_while(own).map(alone).collect(),
    };
    walk.drain(..walk.len().min(skip as usize));
    walk.retain(|(frame, _)| shown(frame));
    walk.reverse();
    let end = deliver(t, &mut walk, mode, size, start, buffer)?;
    let anchor = std::ptr::from_mut(&mut walk) as i64;
    let size = if jdk().walks_by_count { end - start } else { size };
    let values = [anchor.into(), skip.into(), size.into(), start.into(), end.into()];
    Ok(upcalls::call_virtual(t, walker, &library::abstract_stack_walker::DO_STACK_WALK, &values)?.bits(t))
}

fn continue_walk(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let count = usize::from(method.argument_count);
    let (size, start) = (arguments.bits(count - 3) as i32, arguments.bits(count - 2) as i32);
    // SAFETY: the library only passes the anchor of a walk that is in progress on this thread.
    let walk = unsafe { &mut *(arguments.bits(2) as *mut Walk) };
    let end = deliver(t, walk, arguments.bits(1), size, start, t.non_null(arguments.get(count - 1))?)?;
    Ok(Value::from(if jdk().walks_by_count { end - start } else { end }).bits(t))
}

/// Fills the buffer from `start` on, and returns where it stopped.
fn deliver(t: &mut Thread, walk: &mut Walk, mode: u64, size: i32, start: i32, buffer: Handle) -> Result<i32> {
    let limit = (if jdk().walks_by_count { size } else { start + size }).min(t.obj(buffer).length() as i32);
    for index in start..limit {
        let Some((Frame { method, bci, definition }, monitors)) = walk.pop() else { return Ok(index) };
        let info: Ref = t.element(buffer, index as usize);
        if !library::class_frame_info::CLASS.exists() && mode & CLASSES_ONLY != 0 {
            if mode & FOR_CALLER != 0 && index == start && method.flags().contains(MethodFlags::CALLER_SENSITIVE) {
                let message = format!(
                    "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                    method.external_name()
                );
                return Err(t.throw(&errors::UNSUPPORTED_OPERATION, message));
            }
            t.set_element(buffer, index as usize, t.mirror(method.class));
            continue;
        }
        let info = t.non_null(info)?;
        if !library::class_frame_info::CLASS.exists() {
            let member = t.non_null(t.field(info, &library::stack_frame_info::MEMBER_NAME))?;
            invoke::describe_method(t, member, method, method.class, false)?;
        } else {
            let subject =
                if mode & CLASSES_ONLY != 0 { t.mirror(method.class) } else { invoke::new_resolved_method(t, method)? };
            t.set_field(info, &library::class_frame_info::CLASS_OR_MEMBER_NAME, subject);
            let kept = t.obj(info).get(&library::class_frame_info::FLAGS) & !0xff_ffff;
            t.obj(info).set(&library::class_frame_info::FLAGS, kept | invoke::method_flags(method));
        }
        if mode & CLASSES_ONLY == 0 {
            t.obj(info).set(&library::stack_frame_info::BCI, bci.map_or(0, |bci| i32::from(bci.0)));
            t.obj(info).set(&library::stack_frame_info::VERSION, definition.version() as u32);
        }
        if !monitors.is_empty() {
            let array = upcalls::array_of(t, &library::object::CLASS, monitors)?;
            t.set_field(info, &library::live_stack_frame_info::MONITORS, array);
        }
    }
    Ok(limit.max(start))
}
