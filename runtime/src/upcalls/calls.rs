//! Calling the library's methods, and making its objects and arrays of them.

use crate::classes::derive::arrays;
use crate::classes::initialise::initialise;
use crate::classes::{describe, load};
use crate::heap;
use crate::library::{self, KnownClass, KnownMethod};
use crate::model::{Class, Method};
use crate::thread::{Handle, Ref, Result, Thread, Value};
use smallvec::SmallVec;

/// The class, initialised.
pub fn class(t: &mut Thread, known: &KnownClass) -> Result<&'static Class> {
    let class = load::load_known(t, known)?;
    initialise(t, class)?;
    Ok(class)
}

/// The method, with its class initialised.
pub fn method(t: &mut Thread, known: &KnownMethod) -> Result<&'static Method> {
    let class = class(t, known.class)?;
    let [_, name, descriptor] = known.parts();
    class.declared_method(name, descriptor).ok_or_else(|| describe::no_such_method(t, class, name, descriptor))
}

pub fn call_static<'s>(t: &mut Thread<'s>, known: &KnownMethod, arguments: &[Value]) -> Result<Value<'s>> {
    let method = method(t, known)?;
    t.call(method, arguments)
}

/// An instance on which no constructor has run.
pub fn allocate<'s>(t: &mut Thread<'s>, known: &KnownClass) -> Result<Handle<'s>> {
    let class = class(t, known)?;
    heap::new_object(t, class)
}

pub fn construct<'s>(t: &mut Thread<'s>, constructor: &KnownMethod, arguments: &[Value]) -> Result<Handle<'s>> {
    let object = allocate(t, constructor.class)?;
    run_constructor(t, object, constructor.descriptor(), arguments)?;
    Ok(object)
}

/// Runs a constructor of the object's own class, which need not be the library's.
pub fn run_constructor(t: &mut Thread, object: Handle, descriptor: &str, arguments: &[Value]) -> Result<()> {
    let class = t.class_of(object);
    let missing = || describe::no_such_method(t, class, b"<init>", descriptor.as_bytes());
    let constructor = class.declared_method(b"<init>", descriptor.as_bytes()).ok_or_else(missing)?;
    let arguments: SmallVec<[Value; 8]> = std::iter::once(object.into()).chain(arguments.iter().copied()).collect();
    t.call(constructor, &arguments).map(drop)
}

pub fn system_class_loader<'s>(t: &mut Thread<'s>) -> Result<Ref<'s>> {
    Ok(call_static(t, &library::class_loader::GET_SYSTEM_CLASS_LOADER, &[])?.reference())
}

pub fn new_array<'s>(t: &mut Thread<'s>, element: &KnownClass, length: usize) -> Result<Handle<'s>> {
    let element = load::load_known(t, element)?;
    let class = arrays::array_of(t, element)?;
    heap::new_array(t, class, length)
}

/// An array with an element for each item, which `make` gives in a scope of its own.
pub fn make_array<'s, I>(
    t: &mut Thread<'s>,
    element: &KnownClass,
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
    mut make: impl for<'inner> FnMut(&mut Thread<'inner>, I) -> Result<Ref<'inner>>,
) -> Result<Handle<'s>> {
    let items = items.into_iter();
    let array = new_array(t, element, items.len())?;
    for (index, item) in items.enumerate() {
        t.scope(|t| {
            let value = make(t, item)?;
            t.set_element(array, index, value);
            Ok(())
        })?;
    }
    Ok(array)
}

/// An array of objects that exist already.
pub fn array_of<'s, 'e>(
    t: &mut Thread<'s>,
    element: &KnownClass,
    objects: impl IntoIterator<Item: Into<Ref<'e>>, IntoIter: ExactSizeIterator>,
) -> Result<Handle<'s>> {
    make_array(t, element, objects, |t, object| Ok(t.nullable(t.get(object.into()))))
}

pub fn class_array<'s>(t: &mut Thread<'s>, classes: &[&'static Class]) -> Result<Handle<'s>> {
    make_array(t, &library::class::CLASS, classes, |t, class| Ok(Some(t.mirror(class))))
}
