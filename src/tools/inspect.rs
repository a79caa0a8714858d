//! Reading the library's objects and the current stack, without running Java code.

use rjit_runtime::heap::strings;
use rjit_runtime::library;
use rjit_runtime::model::{Class, Field, Obj};
use rjit_runtime::services::backtrace;
use rjit_runtime::thread::Thread;
use rjit_runtime::thread::frames::Frame;

pub fn fields(class: &'static Class) -> impl Iterator<Item = &'static Field> {
    class.ancestry().flat_map(|class| &class.fields).filter(|field| !field.is_static())
}

/// A field that one of the library's classes declares, with a descriptor that starts with one of `types`.
fn find(object: Obj, name: &str, types: &[u8]) -> Option<&'static Field> {
    let wanted = |field: &&Field| field.name == name.as_bytes() && types.contains(&field.descriptor[0]);
    fields(object.class()).filter(|field| field.class.loader.is_bootstrap()).find(wanted)
}

pub fn reference<'t>(object: Obj<'t>, name: &str) -> Option<Obj<'t>> {
    object.field(find(object, name, b"L[")?).reference()
}

pub fn text(object: Obj, name: &str) -> Option<String> {
    reference(object, name).map(strings::to_rust)
}

pub fn flag(object: Obj, name: &str) -> bool {
    find(object, name, b"Z").is_some_and(|field| object.field(field).bits() != 0)
}

/// The elements of an `ArrayList`.
pub fn list(list: Option<Obj<'_>>) -> impl Iterator<Item = Obj<'_>> {
    let array = list.and_then(|list| reference(list, "elementData"));
    array.into_iter().flat_map(|array| (0..array.length()).filter_map(move |index| array.element(index)))
}

/// The throwable and its causes.
pub fn causes(throwable: Obj<'_>) -> impl Iterator<Item = Obj<'_>> {
    let cause = |&outer: &_| {
        ["cause", "target", "exception"].into_iter().find_map(|name| reference(outer, name).filter(|&it| it != outer))
    };
    std::iter::successors(Some(throwable), cause).take(16)
}

pub fn message(throwable: Obj) -> Option<String> {
    throwable.get_ref(&library::throwable::DETAIL_MESSAGE).map(strings::to_rust)
}

pub fn describe_throwable(throwable: Obj) -> String {
    let message = message(throwable).map(|message| format!(": {message}"));
    format!("{}{}", throwable.class(), message.unwrap_or_default())
}

pub fn location(frame: &Frame) -> String {
    format!("{}({})", frame.method, backtrace::place(frame))
}

pub fn thread_name(t: &Thread) -> String {
    t.mounted().map(name_of_thread).unwrap_or_default()
}

pub fn name_of_thread(thread: Obj) -> String {
    thread.get_ref(&library::thread::NAME).map(strings::to_rust).unwrap_or_default()
}

/// The innermost frame of the program's own code outside a loader, or else of any code.
pub fn culprit(frames: impl Iterator<Item = Frame>) -> Option<Frame> {
    let shown: Vec<Frame> = frames.filter(|frame| !backtrace::is_hidden(frame)).take(200).collect();
    let is_loading = |frame: &&Frame| {
        [library::class_loader::LOAD_CLASS.name.as_bytes(), b"findClass"].contains(&frame.method.name())
    };
    shown
        .iter()
        .filter(|frame| !is_loading(frame))
        .find(|frame| !frame.method.class.loader.is_bootstrap())
        .or(shown.last())
        .copied()
}
