//! Finding a class by name, through the bootstrap loader or `loadClass`.

use super::define;
use crate::classes::derive::{Request, arrays};
use crate::classes::namespace::constraints::{self, Duplicate};
use crate::classes::namespace::{boot_path, loaders};
use crate::classes::select;
use crate::classfile::{BasicType, descriptor, mutf8};
use crate::heap::strings;
use crate::library::{self, KnownClass, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Field, Loader, known};
use crate::thread::{Handle, Result, Thread, Throw, monitor};

/// Loads a class or array class. A loader's own exception passes unchanged; `None` says that it found nothing.
pub fn find(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    if name.first() == Some(&b'[') {
        return find_array(t, loader, name);
    }
    if let Some(class) = loader.find_loaded(name) {
        return Ok(Some(class));
    }
    t.check_stack()?;
    event::emit(|| Event::LoaderAsked { loader, name });
    t.scope(|t| match loaders::object_of(t, loader) {
        None => find_in_boot_path(t, name),
        Some(object) if loader.parallel_capable => delegate(t, loader, object, name),
        Some(object) => monitor::synchronized(t, object, |t| delegate(t, loader, object, name)),
    })
}

fn find_array(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<&'static Class>> {
    let dimensions = descriptor::dimensions(name);
    let element = match &name[dimensions..] {
        _ if dimensions > descriptor::MAX_DIMENSIONS => None,
        [b'L', element @ .., b';'] if element.first() != Some(&b'[') => find(t, loader, element)?,
        [code] if b"ZBCSIJFD".contains(code) => Some(known::primitive_class(BasicType::from_descriptor(*code))),
        _ => None,
    };
    element.map(|element| (0..dimensions).try_fold(element, |class, _| arrays::array_of(t, class))).transpose()
}

fn find_in_boot_path(t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
    let Some((bytes, source)) = boot_path::find(t, name) else { return Ok(None) };
    let request =
        Request { name: Some(name), source, duplicate: Duplicate::Yields, ..Request::new(Loader::bootstrap()) };
    define::define(t, bytes, &request).map(Some)
}

fn delegate(t: &mut Thread, loader: &'static Loader, object: Handle, name: &[u8]) -> Result<Option<&'static Class>> {
    if let Some(class) = loader.find_loaded(name) {
        return Ok(Some(class));
    }
    let dotted: Vec<u8> = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
    let dotted = strings::from_mutf8(t, &dotted)?;
    let mirror = select::call_virtual(t, object, &library::class_loader::LOAD_CLASS, &[dotted.into()])?.reference();
    let class = mirror.map(|mirror| t.mirrored(mirror)).filter(|class| *class.name == *name && !class.is_primitive());
    class.map(|class| constraints::record(t, loader, class, Duplicate::Yields)).transpose()
}

/// Loads a class that another refers to: not finding it is a `NoClassDefFoundError`.
pub fn load(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    load_as(t, loader, name, name)
}

/// A class that the VM knows, from the bootstrap loader.
pub fn load_known(t: &mut Thread, class: &KnownClass) -> Result<&'static Class> {
    class.loaded().map_or_else(|| load(t, Loader::bootstrap(), class.name().as_bytes()), Ok)
}

/// `shown` is the message of the error.
fn load_as(t: &mut Thread, loader: &'static Loader, name: &[u8], shown: &[u8]) -> Result<&'static Class> {
    let cause = match find(t, loader, name) {
        Ok(Some(class)) => return Ok(class),
        Ok(None) => None,
        Err(throw) => {
            let exception = t.catch(throw);
            if !t.is_instance(exception, &errors::CLASS_NOT_FOUND) {
                return Err(t.rethrow(exception));
            }
            Some(exception)
        }
    };
    Err(t.throw_caused(&errors::NO_CLASS_DEF_FOUND, Some(mutf8::to_string(shown)), cause))
}

pub fn class_not_found(t: &Thread, name: &[u8]) -> Throw {
    t.throw(&errors::CLASS_NOT_FOUND, mutf8::to_string(name))
}

/// The class, primitive or not, that a field descriptor names.
pub fn load_descriptor(t: &mut Thread, loader: &'static Loader, descriptor: &[u8]) -> Result<&'static Class> {
    match descriptor::class_name(descriptor) {
        Some(name) => load(t, loader, name),
        None => Ok(known::primitive_class(BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'V')))),
    }
}

/// As [`load_descriptor`], for the type of a field or a dynamic constant, whose error may show the descriptor.
pub fn load_declared_type(t: &mut Thread, loader: &'static Loader, descriptor: &[u8]) -> Result<&'static Class> {
    match descriptor::class_name(descriptor) {
        Some(name) if jdk().shows_missing_descriptors => load_as(t, loader, name, descriptor),
        _ => load_descriptor(t, loader, descriptor),
    }
}

/// For reflection.
pub fn load_field_type(t: &mut Thread, field: &Field) -> Result<&'static Class> {
    load_declared_type(t, field.class.loader, field.descriptor)
}
