//! Finding and defining classes and modules for the library's loaders.

use super::binding::native;
use crate::classes::derive::{Hidden, Lifetime, Request};
use crate::classes::initialise::initialise;
use crate::classes::link::link;
use crate::classes::load;
use crate::classes::namespace::loaders;
use crate::classes::namespace::modules::{self, Description};
use crate::classes::resolve::nests;
use crate::classfile::{BasicType, Constant, CpIndex, descriptor, mutf8};
use crate::heap::{self, strings};
use crate::invoke::spin::saved_forms;
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Exports, Loader, Source, known, lookup};
use crate::options::{Assertions, options};
use crate::thread::{Handle, NativeFn, Ref, Result, Thread};
use crate::upcalls;
use std::sync::atomic::Ordering;

pub fn find_for_loader(name: &str) -> Option<NativeFn> {
    Some(match name {
        "defineClass0" if !jdk().has_anonymous_classes => {
            native!(|t,
                     _: Ref,
                     lookup: Handle,
                     name: Ref,
                     bytes: Handle,
                     start: i32,
                     length: i32,
                     domain: Ref,
                     run: bool,
                     flags: i32,
                     data: Ref| {
                let (lookup, bytes) = (t.mirrored(lookup), slice(t, bytes, start, length)?);
                define_for_lookup(t, lookup, name, bytes, (domain, data), run, flags)?
            })
        }
        "defineClass0" => define_from_array(),
        "defineClass1" => {
            native!(|t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32, domain: Ref, source: Ref| {
                define_named(t, loader, name, slice(t, bytes, start, length)?, domain, source)?
            })
        }
        "defineClass2" => {
            native!(|t, loader: Ref, name: Ref, buffer: Handle, start: i32, length: i32, domain: Ref, source: Ref| {
                let address = t.obj(buffer).get(&library::buffer::ADDRESS) + i64::from(start);
                // SAFETY: the library passes the position and remaining length of a direct buffer.
                let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) }.to_vec();
                define_named(t, loader, name, bytes, domain, source)?
            })
        }
        "findBootstrapClass" if jdk().has_anonymous_classes => {
            native!(|t, _: Ref, name: Ref| find_bootstrap_class(t, name)?)
        }
        "findBootstrapClass" => native!(|t, name: Ref| find_bootstrap_class(t, name)?),
        "findLoadedClass0" => native!(|t, this: Ref, name: Ref| {
            let loader = loaders::loader_of(t, this);
            let find = |name: Vec<u8>| {
                event::emit(|| Event::LoaderAsked { loader, name: &name });
                if name.starts_with(b"[") { lookup::descriptor(loader, &name) } else { loader.find_loaded(&name) }
            };
            internal_name(t, name).and_then(find).map(|class| t.mirror(class))
        }),
        "resolveClass0" => native!(|_, _: Ref, _: Handle| ()),
        "retrieveDirectives" => native!(|t| assertion_directives(t)?),
        _ => return None,
    })
}

fn define_from_array() -> NativeFn {
    native!(|t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32, domain: Ref| {
        define_named(t, loader, name, slice(t, bytes, start, length)?, domain, None)?
    })
}

pub fn find_for_unsafe(name: &str) -> Option<NativeFn> {
    Some(match name {
        "defineClass" | "defineClass0" => {
            native!(|t, _: Ref, name: Ref, bytes: Handle, start: i32, length: i32, loader: Ref, domain: Ref| {
                define_named(t, loader, name, slice(t, bytes, start, length)?, domain, None)?
            })
        }
        "defineAnonymousClass" | "defineAnonymousClass0" => {
            native!(|t, _: Ref, host: Handle, bytes: Handle, patches: Ref| define_anonymous(t, host, bytes, patches)?)
        }
        _ => return None,
    })
}

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class, name) {
        ("java/lang/invoke/InvokerBytecodeGenerator", "generateCustomizedCode") => {
            native!(|t, form: Handle, ty: Handle| saved_forms::lambda_form(t, form, ty)?)
        }
        ("java/lang/invoke/ClassSpecializer$Factory", "generateConcreteSpeciesCodeFile") => {
            native!(|t, this: Handle, name: Handle, data: Handle| saved_forms::species(t, this, name, data)?)
        }
        ("java/lang/reflect/Proxy", "defineClass0") => {
            native!(|t, loader: Ref, name: Ref, bytes: Handle, start: i32, length: i32| {
                define_named(t, loader, name, slice(t, bytes, start, length)?, None, None)?
            })
        }
        ("java/lang/Module", "defineModule0") => {
            native!(|t, module: Handle, open: bool, version: Ref, location: Ref, packages: Ref| {
                let [version, location] = [version, location].map(|text| t.get(text).map(strings::to_rust));
                let packages =
                    packages.into_iter().flat_map(|array| (0..t.obj(array).length()).map(move |index| (array, index)));
                let packages =
                    packages.filter_map(|(array, index)| internal_name(t, t.element(array, index))).collect();
                modules::define(t, module, Description { open, version, location, packages })?
            })
        }
        ("java/lang/Module", "addReads0") => {
            native!(|t, from: Handle, to: Ref| match (modules::of_object(t, from), to) {
                (from, Some(to)) => _ = from.reads.lock().insert(modules::of_object(t, to).id),
                (from, None) => from.reads_all_unnamed.store(true, Ordering::Relaxed),
            })
        }
        ("java/lang/Module", "addExports0") => native!(|t, from: Handle, package: Ref, to: Handle| {
            let to = modules::of_object(t, to).id;
            export(t, from, package, |exports| exports.to.push(to))?
        }),
        ("java/lang/Module", "addExportsToAll0") => {
            native!(|t, from: Handle, package: Ref| export(t, from, package, |exports| exports.to_all = true)?)
        }
        ("java/lang/Module", "addExportsToAllUnnamed0") => {
            native!(|t, from: Handle, package: Ref| export(t, from, package, |exports| exports.to_all_unnamed = true)?)
        }
        ("jdk/internal/loader/BootLoader", "setBootLoaderUnnamedModule0") => {
            native!(|t, module: Handle| modules::set_object(t, &Loader::bootstrap().unnamed_module, module))
        }
        ("jdk/internal/loader/BootLoader", "getSystemPackageLocation") | ("java/lang/Package", "getSystemPackage0") => {
            native!(|t, name: Handle| {
                let name = strings::to_mutf8(t.obj(name));
                let class = boot_classes()
                    .into_iter()
                    .find(|class| class.package() == name.strip_suffix(b"/").unwrap_or(&name));
                class.and_then(location).map(|location| strings::from_rust(t, &location)).transpose()?
            })
        }
        ("jdk/internal/loader/BootLoader", "getSystemPackageNames") | ("java/lang/Package", "getSystemPackages0") => {
            native!(|t| {
                let suffix: &[u8] = if !jdk().has_modules { b"/" } else { b"" };
                let names: std::collections::BTreeSet<_> =
                    boot_classes().iter().map(|class| [class.package(), suffix].concat()).collect();
                upcalls::make_array(t, &library::string::CLASS, names, |t, name| {
                    strings::from_mutf8(t, &name).map(Some)
                })?
            })
        }
        _ => return None,
    })
}

fn export(t: &Thread, from: Handle, package: Ref, change: impl FnOnce(&mut Exports)) -> Result<()> {
    modules::export(t, from, &internal_name(t, package).ok_or_else(|| t.null_pointer())?, change)
}

fn boot_classes() -> Vec<&'static Class> {
    Loader::bootstrap().classes.read().values().copied().collect()
}

fn location(class: &Class) -> Option<String> {
    match &class.definition.as_ref()?.source {
        Source::Image(module) => Some(format!("jrt:/{}", mutf8::to_string(module))),
        Source::Named(path) => Some(class.module.location.get().cloned().unwrap_or_else(|| path.to_string())),
        Source::Unknown => None,
    }
}

fn internal_name(t: &Thread, name: Ref) -> Option<Vec<u8>> {
    let mut name = strings::to_mutf8(t.get(name)?);
    name.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = b'/');
    Some(name)
}

fn slice(t: &Thread, bytes: Handle, start: i32, length: i32) -> Result<Vec<u8>> {
    let part =
        || t.obj(bytes).as_slice::<u8>().get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?);
    part().map(<[u8]>::to_vec).ok_or_else(|| {
        if length < 0 || jdk().has_terse_errors {
            return t.throw_bare(&errors::ARRAY_INDEX_OUT_OF_BOUNDS);
        }
        let (end, size) = (i64::from(start) + i64::from(length), t.obj(bytes).length());
        t.throw(
            &errors::ARRAY_INDEX_OUT_OF_BOUNDS,
            format!("Array region {start}..{end} out of bounds for length {size}"),
        )
    })
}

pub fn for_name<'s>(t: &mut Thread<'s>, name: Handle, run_initialiser: bool, loader: Ref) -> Result<Handle<'s>> {
    let given = strings::to_mutf8(t.obj(name));
    if given.contains(&b'/') {
        return Err(load::class_not_found(t, &given));
    }
    let name = internal_name(t, Some(name)).unwrap_or_default();
    let class =
        if descriptor::is_class_name(&name, 52) { load::find(t, loaders::loader_of(t, loader), &name)? } else { None };
    let class = class.ok_or_else(|| load::class_not_found(t, &name))?;
    let mirror = t.mirror(class);
    if run_initialiser {
        initialise(t, class)?;
    }
    Ok(mirror)
}

fn find_bootstrap_class<'s>(t: &mut Thread<'s>, name: Ref) -> Result<Ref<'s>> {
    let Some(name) = internal_name(t, name).filter(|name| descriptor::is_class_name(name, 52)) else { return Ok(None) };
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
    let (name, loader) = (internal_name(t, name), loaders::loader_of(t, loader));
    let source = t.get(source).map_or(Source::Unknown, |source| Source::Named(strings::to_rust(source).into()));
    let request = Request { name: name.as_deref(), protection_domain, source, ..Request::new(loader) };
    load::define(t, bytes.into(), &request).map(|class| t.mirror(class))
}

fn define_for_lookup<'s>(
    t: &mut Thread<'s>,
    lookup: &'static Class,
    name: Ref,
    bytes: Vec<u8>,
    (protection_domain, class_data): (Ref, Ref),
    run_initialiser: bool,
    flags: i32,
) -> Result<Handle<'s>> {
    let [nestmate, hidden, strong, privileged] = [1, 2, 4, 8].map(|flag| flags & flag != 0);
    let host = nestmate.then(|| nests::nest_host(t, lookup)).transpose()?;
    let name = internal_name(t, name);
    let lifetime = if strong { Lifetime::OfLoader } else { Lifetime::OwnUse };
    let hidden = hidden.then_some(Hidden { host, lifetime, privileged });
    let source = Source::Named(host.map_or_else(|| "__JVM_LookupDefineClass__".into(), |host| host.to_string().into()));
    let request =
        Request { name: name.as_deref(), protection_domain, class_data, hidden, source, ..Request::new(lookup.loader) };
    let class = load::define(t, bytes.into(), &request)?;
    if run_initialiser { initialise(t, class) } else { link(t, class) }.map(|()| t.mirror(class))
}

/// JDK 8's hidden classes, whose constants the definer may replace with objects.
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
    let (pool, resolved) = (&class.first_definition().file.pool, &class.first_definition().resolved);
    for index in 0..t.get(patches).map_or(0, |patches| patches.length()).min(pool.len()) {
        let Some(patch) = t.get(patches).and_then(|patches| patches.element(index)) else { continue };
        let (index, root) = (CpIndex(index as u16), class.owner.root(Some(patch)));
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
    link(t, class).map(|()| t.mirror(class))
}

fn assertion_directives<'s>(t: &mut Thread<'s>) -> Result<Handle<'s>> {
    let (mut classes, mut packages, mut default) = (Vec::new(), Vec::new(), false);
    for option in &options().assertions {
        match option {
            Assertions::Class(name, on) => classes.push((name, *on)),
            Assertions::Package(name, on) => packages.push((name, *on)),
            Assertions::User(on) => default = *on,
            Assertions::System(_) => {}
        }
    }
    let directives = upcalls::allocate(t, &library::assertion_status_directives::CLASS)?;
    let class_names = directive_names(t, &classes)?;
    t.set_field(directives, &library::assertion_status_directives::CLASSES, class_names);
    let class_enabled = directive_switches(t, &classes)?;
    t.set_field(directives, &library::assertion_status_directives::CLASS_ENABLED, class_enabled);
    let package_names = directive_names(t, &packages)?;
    t.set_field(directives, &library::assertion_status_directives::PACKAGES, package_names);
    let package_enabled = directive_switches(t, &packages)?;
    t.set_field(directives, &library::assertion_status_directives::PACKAGE_ENABLED, package_enabled);
    t.obj(directives).set(&library::assertion_status_directives::DEFAULT, default);
    Ok(directives)
}

fn directive_names<'s>(t: &mut Thread<'s>, list: &[(&String, bool)]) -> Result<Handle<'s>> {
    upcalls::make_array(t, &library::string::CLASS, list, |t, (name, _)| strings::from_rust(t, name).map(Some))
}

fn directive_switches<'s>(t: &mut Thread<'s>, list: &[(&String, bool)]) -> Result<Handle<'s>> {
    let array = heap::new_array(t, known::array_class(BasicType::Boolean), list.len())?;
    t.obj(array).write_elements(0, &list.iter().map(|(_, on)| u8::from(*on)).collect::<Vec<_>>());
    Ok(array)
}
