//! Defining a class (JVMS §5.3.5): parsing its file, loading its supertypes, and recording it in its loader.

use super::find;
use super::hooks::{DIVERT, Provenance, TRANSFORM, Transformed};
use crate::cache::{self, Key, Kind};
use crate::classes::derive::supertypes::{self, Supertypes};
use crate::classes::derive::{Parsed, Request, derive, format};
use crate::classes::namespace::constraints::{self, Duplicate};
use crate::classes::namespace::loaders;
use crate::classes::select;
use crate::classfile::{self, ClassFile, FormatError, ParseOptions, mutf8};
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Loader, Source, totals};
use crate::options::{Verification, options};
use crate::thread::notices::Notice;
use crate::thread::{Result, Thread, Throw, monitor};
use std::borrow::Cow;
use std::time::Instant;

/// The caller keeps the loader alive. A local handle keeps the new class alive.
pub fn define(t: &mut Thread, bytes: Cow<'static, [u8]>, request: &Request) -> Result<&'static Class> {
    let loader = request.loader;
    match loaders::object_of(t, loader).filter(|_| !loader.parallel_capable && request.hidden.is_none()) {
        Some(object) => monitor::synchronized(t, object, |t| define_now(t, bytes, request)),
        None => define_now(t, bytes, request),
    }
}

fn define_now(t: &mut Thread, bytes: Cow<'static, [u8]>, request: &Request) -> Result<&'static Class> {
    let loader = request.loader;
    let Transformed { bytes, provenance, untransformed } = match TRANSFORM.get().filter(|_| request.hidden.is_none()) {
        Some(transform) => transform(t, request, bytes)?,
        None => Transformed { bytes, provenance: Provenance::AsFound, untransformed: None },
    };
    let content = cache::program().map(|_| content_key(&bytes, provenance, request));
    let (start, size) = (Instant::now(), bytes.len());
    // SAFETY: `Parsed` keeps the bytes, which do not move, for as long as what is parsed from them.
    let file = parse(t, unsafe { &*std::ptr::from_ref::<[u8]>(&bytes) }, provenance, content, request)?;
    let parsing = start.elapsed();
    let supertypes = match request.hidden {
        // No other class can name it.
        Some(_) => load_supertypes(t, &file, loader)?,
        None => without_circles(t, loader, file.name, |t| load_supertypes(t, &file, loader))?,
    };
    let start = Instant::now();
    let class = derive(t, Parsed { file, content, untransformed, bytes }, supertypes, request)?;
    totals::DEFINING_NANOS.add_nanos(parsing + start.elapsed());
    if request.hidden.is_some() {
        class.owner.list(class);
        totals::LOADED.add(size);
    } else {
        let winner = constraints::record(t, loader, class, request.duplicate)?;
        if winner != class {
            return Ok(winner);
        }
        totals::LOADED.add(size);
        if let Some(object) = loaders::object_of(t, loader) {
            select::call_virtual(t, object, &library::class_loader::ADD_CLASS, &[t.mirror(class).into()])?;
        }
    }
    event::emit(|| Event::ClassLoaded { class });
    t.post(Notice::ClassLoad(class));
    Ok(class)
}

/// Stands for a class file in the cache.
fn content_key(bytes: &[u8], provenance: Provenance, request: &Request) -> Key {
    match (&request.source, request.name) {
        // The entry's name covers the image.
        (Source::Image(module), Some(name)) if provenance == Provenance::AsFound => Key::of(&[module, name]),
        // A lambda's name may end in a count of those made before it, which is nothing to its code.
        (_, Some(name))
            if let Some(at) =
                request.generated.and_then(|_| bytes.windows(name.len()).position(|part| part == name)) =>
        {
            Key::of(&[&bytes[..at - 2], Class::package_of(name), &bytes[at + name.len()..]])
        }
        // The same file may verify as an ordinary class and fail as a hidden one.
        _ if request.hidden.is_some() => Key::of(&[b"hidden", bytes]),
        _ => Key::of(&[bytes]),
    }
}

/// Whether the format checks can be left out: for the JDK's own files, the VM's, and those that passed in an earlier run.
fn is_trusted(provenance: Provenance, content: Option<Key>, request: &Request) -> bool {
    let is_from_boot_path = request.loader.is_bootstrap() && request.duplicate == Duplicate::Yields;
    let is_stock = is_from_boot_path
        && options().verification != Verification::All
        && provenance == Provenance::AsFound
        && (!jdk().has_modules || matches!(request.source, Source::Image(_)));
    let was_verified = |content| cache::program().is_some_and(|entry| entry.has(Kind::Verification, content));
    is_stock || request.generated.is_some() || content.is_some_and(was_verified)
}

pub fn parse(
    t: &mut Thread,
    bytes: &'static [u8],
    provenance: Provenance,
    content: Option<Key>,
    request: &Request,
) -> Result<ClassFile<'static>> {
    let trusted = is_trusted(provenance, content, request);
    let options = ParseOptions { name: request.name, jdk: jdk(), preview: options().enable_preview, trusted };
    let mut file = classfile::parse(bytes, &options).map_err(|error| refuse_format(t, error, request))?;
    format::check_name(t, file.name, request)?;
    format::check_package(t, file.name, request)?;
    if let Some(divert) = DIVERT.get().filter(|_| request.loader.is_bootstrap()) {
        divert(&mut file);
    }
    Ok(file)
}

/// A wrong name, or an interface that cannot be loaded, comes before a fault further on in the file.
fn refuse_format(t: &mut Thread, error: FormatError, request: &Request) -> Throw {
    if let Some((name, interfaces)) = error.names.split_first() {
        let load_interfaces = |t: &mut Thread| {
            interfaces.iter().try_for_each(|interface| load_interface(t, request.loader, name, interface).map(drop))
        };
        let checked = format::check_name(t, name, request);
        if let Err(earlier) = checked.and_then(|()| without_circles(t, request.loader, name, load_interfaces)) {
            return earlier;
        }
    }
    format::refuse(t, error)
}

fn load_supertypes(t: &mut Thread, file: &ClassFile, loader: &'static Loader) -> Result<Supertypes> {
    let interfaces = file.interfaces.iter().map(|name| load_interface(t, loader, file.name, name));
    let interfaces = interfaces.collect::<Result<_>>()?;
    let superclass = file.super_name.map(|name| load_supertype(t, loader, name)).transpose()?;
    if let Some(superclass) = superclass {
        supertypes::check_superclass(t, file.name, superclass)?;
    }
    let supertypes = Supertypes { superclass, interfaces };
    supertypes.check_depth(t, file.name)?;
    Ok(supertypes)
}

fn load_interface(t: &mut Thread, loader: &'static Loader, of: &[u8], name: &[u8]) -> Result<&'static Class> {
    let interface = load_supertype(t, loader, name)?;
    supertypes::check_interface(t, of, interface)?;
    Ok(interface)
}

/// Runs `load` for the supertypes of `name`, unless this thread is already doing that.
fn without_circles<T>(
    t: &mut Thread,
    loader: &'static Loader,
    name: &[u8],
    load: impl FnOnce(&mut Thread) -> Result<T>,
) -> Result<T> {
    refuse_circle(t, loader, name)?;
    t.loading().borrow_mut().push((loader, name.into()));
    let result = load(t);
    t.loading().borrow_mut().pop();
    result
}

fn refuse_circle(t: &Thread, loader: &'static Loader, name: &[u8]) -> Result<()> {
    match t.loading().borrow().iter().any(|(other, loading)| *other == loader && loading == name) {
        true => Err(t.throw(&errors::CLASS_CIRCULARITY, mutf8::to_string(name))),
        false => Ok(()),
    }
}

/// The loader is not asked for a class that this thread is defining in it.
fn load_supertype(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    if let Some(class) = loader.find_loaded(name) {
        return Ok(class);
    }
    refuse_circle(t, loader, name)?;
    find::load(t, loader, name)
}
