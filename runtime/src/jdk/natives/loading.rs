//! Finding and defining classes for the library's loaders.

use super::binding::{Native, native};
use crate::classes::derive::{Hidden, Lifetime, Request};
use crate::classes::initialise::initialise;
use crate::classes::link::link;
use crate::classes::load;
use crate::classes::namespace::loaders;
use crate::classes::resolve::nests;
use crate::classfile::{Constant, CpIndex, descriptor};
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Loader, Source, known, lookup};
use crate::thread::{Handle, Ref, Result, Thread};

/// Names are checked by the rules of Java 8's class files, which still hold.
const MAJOR_FOR_NAMES: u16 = 52;

pub static NATIVES: &[Native] = &[
    native!(class::FOR_NAME, |t, name: Handle, should_initialise: bool, loader: Ref| {
        let class = for_name(t, name, loader)?;
        let mirror = t.mirror(class);
        if should_initialise {
            initialise(t, class)?;
        }
        mirror
    }),
    native!(class_loader::FIND_BOOTSTRAP_CLASS, |t, name: Ref| find_bootstrap_class(t, name)?),
    native!(class_loader::FIND_BOOTSTRAP_CLASS_ON_INSTANCE, |t, _: Ref, name: Ref| find_bootstrap_class(t, name)?),
    native!(class_loader::FIND_LOADED_CLASS, |t, this: Ref, name: Ref| find_loaded_class(t, this, name)),
    native!(class_loader::RESOLVE_CLASS, |_, _: Ref, _: Handle| ()),
    native! {
        class_loader::DEFINE_CLASS_FOR_LOOKUP,
        |t, _: Ref, lookup: Handle, name: Ref, bytes: Handle, start: i32, length: i32, domain: Ref,
         should_initialise: bool, flags: i32, data: Ref| {
            let bytes = slice(t, bytes, start, length)?;
            let flags = LookupFlags::from_bits_retain(flags);
            let class = define_for_lookup(t, t.mirrored(lookup), name, bytes, domain, data, flags)?;
            if should_initialise {
                initialise(t, class)?;
            } else {
                link(t, class)?;
            }
            t.mirror(class)
        }
    },
    native!(
        class_loader::DEFINE_CLASS_WITHOUT_SOURCE,
        |t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32, domain: Ref| {
            define_named(t, loader, name, slice(t, bytes, start, length)?, domain, None)?
        }
    ),
    native!(
        class_loader::DEFINE_CLASS_FROM_ARRAY | class_loader::DEFINE_CLASS_FROM_ARRAY_ON_INSTANCE,
        |t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32, domain: Ref, source: Ref| {
            define_named(t, loader, name, slice(t, bytes, start, length)?, domain, source)?
        }
    ),
    native!(
        class_loader::DEFINE_CLASS_FROM_BUFFER | class_loader::DEFINE_CLASS_FROM_BUFFER_ON_INSTANCE,
        |t, loader: Ref, name: Ref, buffer: Handle, start: i32, length: i32, domain: Ref, source: Ref| {
            let address = t.obj(buffer).get(&library::buffer::ADDRESS) + i64::from(start);
            // SAFETY: the library passes the position and remaining length of a direct buffer.
            let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) }.to_vec();
            define_named(t, loader, name, bytes, domain, source)?
        }
    ),
    native!(proxy::DEFINE_CLASS, |t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32| {
        define_named(t, loader, name, slice(t, bytes, start, length)?, None, None)?
    }),
    native! {
        unsafe_access::DEFINE_CLASS,
        |t, _: Ref, name: Ref, bytes: Handle, start: i32, length: i32, loader: Ref, domain: Ref| {
            define_named(t, loader, name, slice(t, bytes, start, length)?, domain, None)?
        }
    },
    native!(unsafe_access::DEFINE_ANONYMOUS_CLASS, |t, _: Ref, host: Handle, bytes: Handle, patches: Ref| {
        define_anonymous(t, host, bytes, patches)?
    }),
];

pub fn internal_name(t: &Thread, name: Ref) -> Option<Vec<u8>> {
    let name = strings::to_mutf8(t.get(name)?);
    Some(name.into_iter().map(|byte| if byte == b'.' { b'/' } else { byte }).collect())
}

fn slice(t: &Thread, bytes: Handle, start: i32, length: i32) -> Result<Vec<u8>> {
    let part =
        || t.obj(bytes).as_slice::<u8>().get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?);
    part().map(<[u8]>::to_vec).ok_or_else(|| {
        if length < 0 || jdk().has_terse_errors {
            return t.throw_bare(&errors::ARRAY_INDEX_OUT_OF_BOUNDS);
        }
        let end = i64::from(start) + i64::from(length);
        let size = t.obj(bytes).length();
        t.throw(
            &errors::ARRAY_INDEX_OUT_OF_BOUNDS,
            format!("Array region {start}..{end} out of bounds for length {size}"),
        )
    })
}

fn for_name(t: &mut Thread, name: Handle, loader: Ref) -> Result<&'static Class> {
    let given = strings::to_mutf8(t.obj(name));
    if given.contains(&b'/') {
        return Err(load::class_not_found(t, &given));
    }
    let name = internal_name(t, Some(name)).unwrap_or_default();
    if !descriptor::is_class_name(&name, MAJOR_FOR_NAMES) {
        return Err(load::class_not_found(t, &name));
    }
    load::find(t, loaders::loader_of(t, loader), &name)?.ok_or_else(|| load::class_not_found(t, &name))
}

fn find_loaded_class<'s>(t: &mut Thread<'s>, loader: Ref, name: Ref) -> Ref<'s> {
    let loader = loaders::loader_of(t, loader);
    let name = internal_name(t, name)?;
    event::emit(|| Event::LoaderAsked { loader, name: &name });
    let class = if name.starts_with(b"[") { lookup::descriptor(loader, &name) } else { loader.find_loaded(&name) };
    class.map(|class| t.mirror(class))
}

fn find_bootstrap_class<'s>(t: &mut Thread<'s>, name: Ref) -> Result<Ref<'s>> {
    let Some(name) = internal_name(t, name).filter(|name| descriptor::is_class_name(name, MAJOR_FOR_NAMES)) else {
        return Ok(None);
    };
    Ok(load::find(t, Loader::bootstrap(), &name)?.map(|class| t.mirror(class)))
}

fn define_named<'s>(
    t: &mut Thread<'s>,
    loader: Ref,
    name: Ref,
    bytes: Vec<u8>,
    protection_domain: Ref,
    source: Ref,
) -> Result<Handle<'s>> {
    let name = internal_name(t, name);
    let loader = loaders::loader_of(t, loader);
    let source = t.get(source).map_or(Source::Unknown, |source| Source::shared(&strings::to_rust(source)));
    let request = Request { name: name.as_deref(), protection_domain, source, ..Request::new(loader) };
    load::define(t, bytes.into(), &request).map(|class| t.mirror(class))
}

bitflags::bitflags! {
    /// How a `Lookup` wants a class defined.
    #[derive(Clone, Copy)]
    struct LookupFlags: i32 {
        const NESTMATE = 1;
        const HIDDEN = 2;
        const STRONG = 4;
        /// The VM heeds the class's internal annotations.
        const PRIVILEGED = 8;
    }
}

fn define_for_lookup(
    t: &mut Thread,
    lookup: &'static Class,
    name: Ref,
    bytes: Vec<u8>,
    protection_domain: Ref,
    class_data: Ref,
    flags: LookupFlags,
) -> Result<&'static Class> {
    let host = if flags.contains(LookupFlags::NESTMATE) { Some(nests::nest_host(t, lookup)?) } else { None };
    let name = internal_name(t, name);
    let lifetime = if flags.contains(LookupFlags::STRONG) { Lifetime::OfLoader } else { Lifetime::OwnUse };
    let privileged = flags.contains(LookupFlags::PRIVILEGED);
    let hidden = flags.contains(LookupFlags::HIDDEN).then_some(Hidden { host, lifetime, privileged });
    let source = Source::Named(host.map_or_else(|| "__JVM_LookupDefineClass__".into(), |host| host.to_string().into()));
    let request =
        Request { name: name.as_deref(), protection_domain, class_data, hidden, source, ..Request::new(lookup.loader) };
    load::define(t, bytes.into(), &request)
}

/// The hidden classes of JDK 8 and 11, whose constants the definer may replace with objects.
fn define_anonymous<'s>(t: &mut Thread<'s>, mirror: Handle, bytes: Handle, patches: Ref) -> Result<Handle<'s>> {
    let host = t.mirrored(mirror);
    let host = host.nest_host.get().copied().filter(|_| host.flags.hidden).unwrap_or(host);
    let request = Request {
        hidden: Some(Hidden { host: Some(host), lifetime: Lifetime::OwnUse, privileged: host.loader.is_bootstrap() }),
        protection_domain: t.field(mirror, &library::class::PROTECTION_DOMAIN),
        source: Source::Named(host.to_string().into()),
        ..Request::new(host.loader)
    };
    let class = load::define(t, t.obj(bytes).as_slice::<u8>().to_vec().into(), &request)?;
    let pool = &class.first_definition().file.pool;
    let resolved = &class.first_definition().resolved;
    for index in 0..t.get(patches).map_or(0, |patches| patches.length()).min(pool.len()) {
        let Some(patch) = t.get(patches).and_then(|patches| patches.element(index)) else { continue };
        let index = CpIndex(index as u16);
        let root = class.owner.root(Some(patch));
        match pool.get(index) {
            Constant::String(_) => resolved.set_object(pool, index, root),
            Constant::Class(_) if patch.class() == known::classes().class => {
                resolved.set_class(pool, index, patch.mirrored())
            }
            _ => {
                return Err(t.throw(
                    &errors::CLASS_FORMAT,
                    format!("rjit patches only strings and classes, not entry {}", index.0),
                ));
            }
        }
    }
    link(t, class)?;
    Ok(t.mirror(class))
}
