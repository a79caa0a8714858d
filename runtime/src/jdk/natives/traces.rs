//! Stack traces, and their elements.

use super::binding::{Native, native};
use super::class;
use crate::classes::namespace::loaders;
use crate::classfile;
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::Obj;
use crate::model::event::{self, Event};
use crate::options::options;
use crate::services::backtrace;
use crate::services::reflection::optional_string;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Result, Thread};
use crate::upcalls;

/// What an element has in place of a line number.
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

pub static NATIVES: &[Native] = &[
    native!(throwable::FILL_IN_STACK_TRACE, |t, this: Handle| {
        // An exception without a trace is better than another in its place.
        if let Err(throw) = backtrace::fill(t, this) {
            t.discard(throw);
        }
        this
    }),
    native!(throwable::GET_STACK_TRACE_DEPTH, |t, this: Handle| recorded(t, this).len() as i32),
    native!(throwable::GET_STACK_TRACE_ELEMENT, |t, this: Handle, index: i32| {
        let frame = backtrace::frame(backtrace::of(t.obj(this)), index as usize);
        new_element(t, frame.ok_or_else(|| t.throw_bare(&errors::INDEX_OUT_OF_BOUNDS))?)?
    }),
    native!(null_pointer_exception::GET_EXTENDED_NPE_MESSAGE, |t, this: Handle| {
        let origin = backtrace::origin(backtrace::of(t.obj(this)));
        let origin = origin.filter(|_| options().explain_null_pointers != Some(false));
        let message = origin.and_then(|at| {
            classfile::null_pointer_message(&at.definition.file, at.method.member_in(at.definition), at.bci?)
        });
        message.map(|message| strings::from_rust(t, &message)).transpose()?
    }),
    native!(stack_trace_element::INIT_FROM_THROWABLE, |t, elements: Handle, throwable: Handle| {
        fill_elements(t, elements, &recorded(t, throwable))?
    }),
    native!(stack_trace_element::INIT_FROM_BACKTRACE, |t, elements: Handle, backtrace: Handle| {
        fill_elements(t, elements, &read(Some(t.obj(backtrace))))?
    }),
];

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
    fill_element(t, element, frame)?;
    Ok(element)
}

fn fill_elements(t: &mut Thread, elements: Handle, frames: &[Frame]) -> Result<()> {
    for (index, &frame) in frames.iter().take(t.obj(elements).length()).enumerate() {
        t.scope(|t| fill_element(t, t.non_null(t.element(elements, index))?, frame))?;
    }
    Ok(())
}

pub fn fill_element(t: &mut Thread, element: Handle, frame: Frame) -> Result<()> {
    let method = frame.method;
    let class = method.class;
    // `java` no longer names the file of code that has been replaced, since the line would mislead.
    let file =
        frame.definition.file.source_file().filter(|_| frame.definition.is_latest() || jdk().names_replaced_sources);
    let declaring_class = class::name(t, class)?;
    t.set_field(element, &library::stack_trace_element::DECLARING_CLASS, declaring_class);
    let method_name = class::interned(t, Some(method.name()))?;
    t.set_field(element, &library::stack_trace_element::METHOD_NAME, method_name);
    let file_name = class::interned(t, file)?;
    t.set_field(element, &library::stack_trace_element::FILE_NAME, file_name);
    let line = if frame.bci.is_none() { NATIVE_LINE } else { frame.line_number().map_or(UNKNOWN_LINE, i32::from) };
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
