//! Loading (JVMS §5.3.1 to §5.3.3): finding a class by name, through the bootstrap loader or `loadClass`.

use super::define::{self, Request};
use super::{arrays, boot_path, constraints, library};
use crate::classfile::{BasicType, descriptor, mutf8};
use crate::field;
use crate::heap::strings;
use crate::model::event::{self, Event};
use crate::model::layout::LOADER_ADDRESS;
use crate::model::{Class, Field, Loader, Owner, known};
use crate::thread::{Handle, Result, Thread, Throw, monitor};
use parking_lot::Mutex;

const CLASS_LOADER: &str = "java/lang/ClassLoader";

/// The VM's side of a `java.lang.ClassLoader`, made on first use.
pub fn loader_of(t: &Thread, object: Option<Handle>) -> &'static Loader {
    static CREATING: Mutex<()> = Mutex::new(());
    let Some(object) = t.get(object) else { return Loader::bootstrap() };
    // SAFETY: the field holds null or the loader, which lives as long as the object.
    let existing = || unsafe { (object.get::<u64>(LOADER_ADDRESS) as *const Loader).as_ref() };
    if let Some(loader) = existing() {
        return loader;
    }
    let _guard = CREATING.lock();
    existing().unwrap_or_else(|| {
        let class = object.class();
        let named =
            |names: [&str; 2]| class.loader.is_bootstrap() && names.iter().any(|n| n.as_bytes() == &*class.name);
        let platform =
            named(["jdk/internal/loader/ClassLoaders$PlatformClassLoader", "sun/misc/Launcher$ExtClassLoader"]);
        let application =
            named(["jdk/internal/loader/ClassLoaders$AppClassLoader", "sun/misc/Launcher$AppClassLoader"]);
        let name = (known::jdk() > 8).then(|| object.get_ref(field!(CLASS_LOADER, "nameAndId"))).flatten();
        let name = name.map_or_else(|| mutf8::to_string(&class.name), strings::to_rust);
        let owner = Owner::new(platform || application);
        let mut loader = Loader::new(owner, Some(owner.root(Some(object))), name);
        loader.platform = platform;
        loader.parallel_capable = object.get_ref(field!(CLASS_LOADER, "parallelLockMap")).is_some();
        if known::jdk() > 8 {
            loader.unnamed_module.object.set(object.get_ref(field!(CLASS_LOADER, "unnamedModule")));
        }
        let loader: &'static Loader = Box::leak(Box::new(loader));
        owner.loader.get_or_init(|| loader);
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        object.set(LOADER_ADDRESS, std::ptr::from_ref(loader) as u64);
        loader
    })
}

pub fn object_of(t: &Thread, loader: &Loader) -> Option<Handle> {
    t.nullable(t.root(loader.object?))
}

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
    t.scope(|t| match object_of(t, loader) {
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
    let Some((bytes, source)) = boot_path::find(name) else { return Ok(None) };
    let request = Request { name: Some(name), source, tolerate_race: true, ..Request::new(Loader::bootstrap()) };
    define::define(t, bytes, request).map(Some)
}

fn delegate(t: &mut Thread, loader: &'static Loader, object: Handle, name: &[u8]) -> Result<Option<&'static Class>> {
    if let Some(class) = loader.find_loaded(name) {
        return Ok(Some(class));
    }
    let dotted: Vec<u8> = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
    let dotted = strings::from_mutf8(t, &dotted)?;
    let load_class = (CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
    let mirror = library::call(t, object, load_class, &[dotted.into()])?.reference();
    let class = mirror.map(|mirror| t.mirrored(mirror)).filter(|class| *class.name == *name && !class.is_primitive());
    class.map(|class| constraints::record(t, loader, class, false)).transpose()
}

/// Loads a class that another refers to: not finding it is a `NoClassDefFoundError`.
pub fn load(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    load_as(t, loader, name, name)
}

/// `shown` is the message of the error.
fn load_as(t: &mut Thread, loader: &'static Loader, name: &[u8], shown: &[u8]) -> Result<&'static Class> {
    let cause = match find(t, loader, name) {
        Ok(Some(class)) => return Ok(class),
        Ok(None) => None,
        Err(throw) => {
            let exception = t.catch(throw);
            if !library::is_instance(t, exception, "java/lang/ClassNotFoundException") {
                return Err(t.rethrow(exception));
            }
            Some(exception)
        }
    };
    Err(t.throw_caused("java/lang/NoClassDefFoundError", Some(mutf8::to_string(shown)), cause))
}

pub fn class_not_found(t: &Thread, name: &[u8]) -> Throw {
    t.throw("java/lang/ClassNotFoundException", mutf8::to_string(name))
}

/// The class, primitive or not, that a field descriptor names.
pub fn load_descriptor(t: &mut Thread, loader: &'static Loader, descriptor: &[u8]) -> Result<&'static Class> {
    match descriptor::class_name(descriptor) {
        Some(name) => load(t, loader, name),
        None => Ok(known::primitive_class(BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'V')))),
    }
}

/// For reflection, whose error on JDK 8 shows the descriptor.
pub fn load_field_type(t: &mut Thread, field: &Field) -> Result<&'static Class> {
    match descriptor::class_name(field.descriptor).filter(|_| known::jdk() == 8) {
        Some(name) => load_as(t, field.class.loader, name, field.descriptor),
        None => load_descriptor(t, field.class.loader, field.descriptor),
    }
}

/// As [`load_descriptor`], among the classes that `loader` has been asked for already.
pub fn loaded_descriptor(loader: &Loader, descriptor: &[u8]) -> Option<&'static Class> {
    match descriptor {
        [b'[', component @ ..] => loaded_descriptor(loader, component)?.existing_array_class(),
        [b'L', name @ .., b';'] => loader.find_loaded(name),
        [code] => Some(known::primitive_class(BasicType::from_descriptor(*code))),
        _ => None,
    }
}
