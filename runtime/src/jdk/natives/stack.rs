//! Stack traces, callers and `StackWalker`.

use super::{invoke, native};
use crate::classfile::{self, Bci};
use crate::heap::strings;
use crate::jni::Ref;
use crate::lifecycle::reflection::optional_string;
use crate::lifecycle::{backtrace, library, load, method_handles};
use crate::model::event::{self, Event};
use crate::model::{Method, MethodFlags, known};
use crate::thread::frames::Frame;
use crate::thread::monitor::REPEATED;
use crate::thread::{Arguments, Handle, NativeFn, Result, Thread, Value};
use crate::{field, set_fields};

pub const ELEMENT: &str = "java/lang/StackTraceElement";
const INFO: &str = "java/lang/StackFrameInfo";
const CLASS_INFO: &str = "java/lang/ClassFrameInfo";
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
            let frame = backtrace::frame(t.obj(this).get_ref(backtrace::field()), index as usize);
            new_element(t, frame.ok_or_else(|| t.throw_bare("java/lang/IndexOutOfBoundsException"))?)?
        }),
        (ELEMENT, "initStackTraceElements") => native!(|t, elements: Handle, source: Handle| {
            let frames = if known::jdk() == 17 { recorded(t, source) } else { read(Some(t.obj(source))) };
            for (index, frame) in frames.into_iter().take(t.obj(elements).length()).enumerate() {
                t.scope(|t| fill_element(t, t.non_null(t.element(elements, index))?, frame))?;
            }
        }),
        (ELEMENT, "initStackTraceElement") => native!(|t, element: Handle, info: Handle| {
            let (method, bci) = (method_of_info(t, info)?, t.obj(info).get::<i32>(field!(INFO, "bci")));
            let version = t.obj(info).get::<u32>(field!(INFO, "version")) as usize;
            let definition = method.definition().versions().nth(version).unwrap_or(method.definition());
            let bci = (!method.is_native()).then_some(Bci(bci as u16));
            fill_element(t, element, Frame { method, bci, definition })?
        }),
        (INFO, "expandStackFrameInfo") => native!(|t, info: Handle| {
            let method = method_of_info(t, info)?;
            if t.obj(info).get_ref(field!(INFO, "name")).is_none() {
                set_fields!(t, info: INFO, {
                    type: strings::from_mutf8(t, method.descriptor())?,
                    name: strings::intern_mutf8(t, method.name())?,
                });
            }
        }),
        ("java/lang/NullPointerException", "getExtendedNPEMessage") => native!(|t, this: Handle| {
            let origin = backtrace::origin(t.obj(this).get_ref(backtrace::field()));
            let origin = origin.filter(|_| known::options().explain_null_pointers != Some(false));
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
            library::class_array(t, &classes)?
        }),
        ("VM", "latestUserDefinedLoader0" | "latestUserDefinedLoader") => native!(|t| {
            let classes = callers(t).map(|frame| frame.method.class).filter(|class| !class.flags.accessor);
            let user = classes.map(|class| class.loader).find(|loader| !loader.is_bootstrap() && !loader.platform);
            user.and_then(|loader| load::object_of(t, loader))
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
    let is_accessor = || method.class.ancestry().any(|class| class.name.ends_with(b"/reflect/MethodAccessorImpl"));
    let is_invoke = method.name() == b"invoke" && *method.class.name == *b"java/lang/reflect/Method";
    let trusted = method.class.loader.is_bootstrap() || method.class.flags.accessor;
    !(method.flags().has(MethodFlags::COMPILED_LAMBDA_FORM) || trusted && (is_invoke || is_accessor()))
}

fn callers(t: &Thread) -> impl Iterator<Item = Frame> {
    t.frames().filter(is_caller)
}

fn recorded(t: &Thread, throwable: Handle) -> Vec<Frame> {
    read(t.obj(throwable).get_ref(backtrace::field()))
}

fn read(recorded: Option<crate::model::Obj>) -> Vec<Frame> {
    recorded.inspect(|&backtrace| event::emit(|| Event::BacktraceRead { backtrace }));
    backtrace::frames(recorded)
}

pub fn new_element(t: &mut Thread, frame: Frame) -> Result<Handle> {
    let element = library::allocate(t, ELEMENT)?;
    fill_element(t, element, frame).map(|()| element)
}

fn fill_element(t: &mut Thread, element: Handle, frame: Frame) -> Result<()> {
    let (method, class) = (frame.method, frame.method.class);
    // `java` no longer names the file of code that has been replaced, since the line would mislead.
    let file = frame.definition.file.source_file().filter(|_| frame.definition.is_latest() || known::jdk() == 8);
    let interned = |t: &mut Thread, text: Option<&[u8]>| text.map(|text| strings::intern_mutf8(t, text)).transpose();
    set_fields!(t, element: ELEMENT, {
        declaringClass: super::class::name(t, class)?,
        methodName: interned(t, Some(method.name()))?,
        fileName: interned(t, file)?,
    });
    let line = if frame.bci.is_none() { -2 } else { frame.line_number().map_or(-1, i32::from) };
    t.obj(element).set(field!(ELEMENT, "lineNumber"), line);
    if known::jdk() > 8 {
        set_fields!(t, element: ELEMENT, {
            declaringClassObject: t.mirror(class),
            classLoaderName: load::object_of(t, class.loader).and_then(|loader| t.field(loader, field!("java/lang/ClassLoader", "name"))),
            moduleName: interned(t, class.module.name.as_deref().map(str::as_bytes))?,
            moduleVersion: optional_string(t, class.module.version.get().map(String::as_bytes))?,
        });
    }
    Ok(())
}

fn method_of_info(t: &Thread, info: Handle) -> Result<&'static Method> {
    let method = if known::jdk() >= 25 {
        t.obj(info).get_ref(field!(CLASS_INFO, "classOrMemberName")).and_then(invoke::resolved_method)
    } else {
        t.obj(info).get_ref(field!(INFO, "memberName")).and_then(method_handles::target)
    };
    method.ok_or_else(|| t.null_pointer())
}

const CLASSES_ONLY: u64 = 0x2;
const FOR_CALLER: u64 = 0x4;
const SHOW_HIDDEN: u64 = 0x20;
const WITH_MONITORS: u64 = 0x100;

/// The frames that a walk has yet to deliver, last first, each with the monitors that it holds if those are wanted.
/// Its address is the library's anchor.
type Walk = Vec<(Frame, Vec<Handle>)>;

fn with_monitors(t: &Thread) -> impl Iterator<Item = (Frame, Vec<Handle>)> {
    let mut locked = t.lock_stack().iter().rev().map(|entry| entry.get() & !REPEATED);
    t.frames_with_locks().take(t.frames().count()).map(move |(frame, held)| {
        // SAFETY: an entry is an object's address.
        let monitors = locked.by_ref().take(held).filter_map(|address| unsafe { t.local_from_bits(address as u64) });
        let mut monitors: Vec<Handle> = monitors.collect();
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
        class == method.class || class.superclass == Some(method.class) || *class.name == *b"java/lang/StackWalker"
    };
    let shown = |frame: &Frame| mode & SHOW_HIDDEN != 0 && mode & FOR_CALLER == 0 || !backtrace::is_hidden(frame);
    let alone = |frame| (frame, Vec::new());
    let mut walk: Walk = match t.get(if known::jdk() >= 21 { arguments.get(4) } else { None }) {
        Some(frozen) => super::continuation::frames(frozen).into_iter().map(alone).collect(),
        None if mode & WITH_MONITORS != 0 => with_monitors(t).skip_while(|(frame, _)| own(frame)).collect(),
        None => t.frames().skip_while(own).map(alone).collect(),
    };
    walk.drain(..walk.len().min(skip as usize));
    walk.retain(|(frame, _)| shown(frame));
    walk.reverse();
    let end = deliver(t, &mut walk, mode, size, start, buffer)?;
    let anchor = std::ptr::from_mut(&mut walk) as i64;
    let size = if known::jdk() >= 25 { end - start } else { size };
    let values = [anchor.into(), skip.into(), size.into(), start.into(), end.into()];
    Ok(library::call(t, walker, (WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;"), &values)?.bits(t))
}

fn continue_walk(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let count = usize::from(method.argument_count);
    let (size, start) = (arguments.bits(count - 3) as i32, arguments.bits(count - 2) as i32);
    // SAFETY: the library only passes the anchor of a walk that is in progress on this thread.
    let walk = unsafe { &mut *(arguments.bits(2) as *mut Walk) };
    let end = deliver(t, walk, arguments.bits(1), size, start, t.non_null(arguments.get(count - 1))?)?;
    Ok(Value::from(if known::jdk() >= 25 { end - start } else { end }).bits(t))
}

/// Fills the buffer from `start` on, and returns where it stopped.
fn deliver(t: &mut Thread, walk: &mut Walk, mode: u64, size: i32, start: i32, buffer: Handle) -> Result<i32> {
    let limit = (if known::jdk() >= 25 { size } else { start + size }).min(t.obj(buffer).length() as i32);
    for index in start..limit {
        let Some((Frame { method, bci, definition }, monitors)) = walk.pop() else { return Ok(index) };
        let info: Ref = t.element(buffer, index as usize);
        if known::jdk() < 25 && mode & CLASSES_ONLY != 0 {
            if mode & FOR_CALLER != 0 && index == start && method.flags().has(MethodFlags::CALLER_SENSITIVE) {
                let message = format!(
                    "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                    method.external_name()
                );
                return Err(t.throw("java/lang/UnsupportedOperationException", message));
            }
            t.set_element(buffer, index as usize, t.mirror(method.class));
            continue;
        }
        let info = t.non_null(info)?;
        if known::jdk() < 25 {
            let member = t.non_null(t.field(info, field!(INFO, "memberName")))?;
            invoke::describe_method(t, member, method, method.class, false)?;
        } else {
            let subject =
                if mode & CLASSES_ONLY != 0 { t.mirror(method.class) } else { invoke::new_resolved_method(t, method)? };
            t.set_field(info, field!(CLASS_INFO, "classOrMemberName"), subject);
            let kept = t.obj(info).get::<i32>(field!(CLASS_INFO, "flags")) & !0xff_ffff;
            t.obj(info).set(field!(CLASS_INFO, "flags"), kept | invoke::method_flags(method));
        }
        if mode & CLASSES_ONLY == 0 {
            t.obj(info).set(field!(INFO, "bci"), bci.map_or(0, |bci| i32::from(bci.0)));
            t.obj(info).set(field!(INFO, "version"), definition.version() as u32);
        }
        if !monitors.is_empty() {
            let array = library::array_of(t, "java/lang/Object", monitors, |_, monitor| Ok(Some(monitor)))?;
            t.set_field(info, field!("java/lang/LiveStackFrameInfo", "monitors"), array);
        }
    }
    Ok(limit.max(start))
}
