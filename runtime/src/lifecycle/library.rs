//! Calls from the VM into the class library, by name.

use super::{initialise, load, resolve, select};
use crate::heap;
use crate::model::{Class, Loader, Method, known};
use crate::thread::{Handle, Result, Thread, Value};
use smallvec::SmallVec;

/// An initialised class of the bootstrap loader.
pub fn class(t: &mut Thread, name: &str) -> Result<&'static Class> {
    let class = load::load(t, Loader::bootstrap(), name.as_bytes())?;
    initialise(t, class)?;
    Ok(class)
}

pub fn method(t: &Thread, class: &'static Class, name: &str, descriptor: &str) -> Result<&'static Method> {
    let (name, descriptor) = (name.as_bytes(), descriptor.as_bytes());
    resolve::look_up_method(class, name, descriptor).ok_or_else(|| resolve::no_such_method(t, class, name, descriptor))
}

pub fn call_static(t: &mut Thread, owner: &str, name: &str, descriptor: &str, arguments: &[Value]) -> Result<Value> {
    let owner = class(t, owner)?;
    t.call(method(t, owner, name, descriptor)?, arguments)
}

fn with_receiver(receiver: Handle, arguments: &[Value]) -> SmallVec<[Value; 8]> {
    std::iter::once(receiver.into()).chain(arguments.iter().copied()).collect()
}

/// Calls a method of `owner`, which may be private, with virtual dispatch.
pub fn call(
    t: &mut Thread,
    receiver: Handle,
    (owner, name, descriptor): (&str, &str, &str),
    arguments: &[Value],
) -> Result<Value> {
    let owner = load::load(t, Loader::bootstrap(), owner.as_bytes())?;
    let selected = select::select(t, t.class_of(receiver), method(t, owner, name, descriptor)?)?;
    t.call(selected, &with_receiver(receiver, arguments))
}

pub fn run_constructor(t: &mut Thread, object: Handle, descriptor: &str, arguments: &[Value]) -> Result<()> {
    let class = t.class_of(object);
    let missing = || resolve::no_such_method(t, class, b"<init>", descriptor.as_bytes());
    let constructor = class.declared_method(b"<init>", descriptor.as_bytes()).ok_or_else(missing)?;
    t.call(constructor, &with_receiver(object, arguments)).map(drop)
}

/// An instance on which no constructor has run.
pub fn allocate(t: &mut Thread, name: &str) -> Result<Handle> {
    let class = class(t, name)?;
    heap::new_object(t, class)
}

pub fn construct(t: &mut Thread, name: &str, descriptor: &str, arguments: &[Value]) -> Result<Handle> {
    let object = allocate(t, name)?;
    run_constructor(t, object, descriptor, arguments)?;
    Ok(object)
}

pub fn is_instance(t: &Thread, object: Handle, name: &str) -> bool {
    known::loaded_class(name).is_some_and(|class| t.class_of(object).is_subtype_of(class))
}

/// An array of a bootstrap class, with an element for each item.
pub fn array_of<I>(
    t: &mut Thread,
    element: &str,
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
    mut make: impl FnMut(&mut Thread, I) -> Result<Option<Handle>>,
) -> Result<Handle> {
    let (element, items) = (load::load(t, Loader::bootstrap(), element.as_bytes())?, items.into_iter());
    let class = super::arrays::array_of(t, element)?;
    let array = heap::new_array(t, class, items.len())?;
    for (index, item) in items.enumerate() {
        t.scope(|t| make(t, item).map(|value| t.set_element(array, index, value)))?;
    }
    Ok(array)
}

pub fn class_array(t: &mut Thread, classes: &[&'static Class]) -> Result<Handle> {
    array_of(t, "java/lang/Class", classes, |t, class| Ok(Some(t.mirror(class))))
}
