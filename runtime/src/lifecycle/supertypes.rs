//! Loading a class's direct supertypes, and checking that it may have them (JVMS §5.3.5).

use super::describe::{self, dotted};
use super::resolve::{ILLEGAL_ACCESS, INCOMPATIBLE};
use super::{access, load};
use crate::classfile::{ClassFile, access as flags, mutf8};
use crate::model::{Class, Loader, known};
use crate::thread::{Result, Thread};

/// Deeper hierarchies are refused. Real ones stay below a few dozen.
const MAX_HIERARCHY_DEPTH: usize = 10_000;

type Supertypes = (Option<&'static Class>, Box<[&'static Class]>);

/// Runs `load` for the supertypes of `name`, unless this thread is already doing that.
pub fn without_circles<T>(
    t: &mut Thread,
    loader: &'static Loader,
    name: &[u8],
    load: impl FnOnce(&mut Thread) -> Result<T>,
) -> Result<T> {
    refuse_circle(t, loader, name)?;
    t.loading.borrow_mut().push((loader, name.into()));
    let result = load(t);
    t.loading.borrow_mut().pop();
    result
}

fn refuse_circle(t: &Thread, loader: &'static Loader, name: &[u8]) -> Result<()> {
    match t.loading.borrow().iter().any(|(other, loading)| *other == loader && loading == name) {
        true => Err(t.throw("java/lang/ClassCircularityError", mutf8::to_string(name))),
        false => Ok(()),
    }
}

/// The loader is not asked for a class that this thread is defining in it.
fn load_supertype(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<&'static Class> {
    if let Some(class) = loader.find_loaded(name) {
        return Ok(class);
    }
    refuse_circle(t, loader, name)?;
    load::load(t, loader, name)
}

pub fn load_interface(t: &mut Thread, loader: &'static Loader, of: &[u8], name: &[u8]) -> Result<&'static Class> {
    let interface = load_supertype(t, loader, name)?;
    if interface.is_interface() {
        return Ok(interface);
    }
    let (name, place) = (dotted(of), describe::place(interface));
    let message = format!("class {name} can not implement {interface}, because it is not an interface ({place})");
    Err(t.throw(INCOMPATIBLE, if known::jdk() == 8 { "Implementing class".into() } else { message }))
}

pub fn load(t: &mut Thread, file: &ClassFile, loader: &'static Loader) -> Result<Supertypes> {
    let interfaces =
        file.interfaces.iter().map(|name| load_interface(t, loader, file.name, name)).collect::<Result<Vec<_>>>()?;
    let superclass = file.super_name.map(|name| load_supertype(t, loader, name)).transpose()?;
    if let Some(superclass) = superclass {
        if superclass.is_interface() {
            let message = format!("class {} has interface {superclass} as super class", dotted(file.name));
            return Err(t.throw(INCOMPATIBLE, message));
        }
        if superclass.access & flags::FINAL != 0 {
            return Err(match known::jdk() {
                8 => t.throw("java/lang/VerifyError", "Cannot inherit from final class"),
                _ => t.throw(
                    INCOMPATIBLE,
                    format!("class {} cannot inherit from final class {superclass}", dotted(file.name)),
                ),
            });
        }
    }
    if superclass.iter().chain(&interfaces).any(|class| class.secondary_supers.len() > MAX_HIERARCHY_DEPTH) {
        let message = format!("{} has more than {MAX_HIERARCHY_DEPTH} supertypes", dotted(file.name));
        return Err(t.throw("java/lang/LinkageError", message));
    }
    Ok((superclass, interfaces.into()))
}

pub fn check(t: &Thread, class: &'static Class) -> Result<()> {
    for supertype in class.superclass.iter().chain(&class.interfaces) {
        if let Some(message) = sealing_refusal(supertype, class) {
            return Err(t.throw(INCOMPATIBLE, message));
        }
        if let Some(message) = reflection_refusal(t, supertype, class).or_else(|| access_refusal(t, supertype, class)) {
            return Err(t.throw(ILLEGAL_ACCESS, message));
        }
    }
    Ok(())
}

/// A subclass of `MagicAccessorImpl` is neither verified nor checked for access, so only reflection may define one. JDK 8
/// lets any loader, and libraries rely on that. JDK 25 has no such class.
fn reflection_refusal(t: &Thread, supertype: &Class, class: &Class) -> Option<String> {
    let is_guarded = (9..25).contains(&known::jdk()) && !supertype.is_interface();
    let loader = class.loader.object.filter(|_| is_guarded && supertype.package() == b"jdk/internal/reflect")?;
    let of_reflection = known::loaded_class("jdk/internal/reflect/DelegatingClassLoader");
    (t.root(loader).map(|loader| loader.class()) != of_reflection).then(|| {
        let loader = &class.loader.name_and_id;
        format!("class {class} loaded by {loader} cannot access jdk/internal/reflect superclass {supertype}")
    })
}

fn access_refusal(t: &Thread, supertype: &Class, class: &Class) -> Option<String> {
    Some(match (access::check_class(t, class, supertype).err()?, supertype.is_interface()) {
        (Some(reason), true) => format!("superinterface check failed: {reason}"),
        (Some(reason), false) => format!("superclass access check failed: {reason}"),
        (None, is_interface) => {
            let noun = match is_interface {
                true => "superinterface",
                false if supertype.is_abstract() && known::jdk() > 8 => "abstract superclass",
                false => "superclass",
            };
            format!("class {class} cannot access its {noun} {supertype}{}", describe::places(class, supertype))
        }
    })
}

fn sealing_refusal(sealed: &Class, class: &Class) -> Option<String> {
    let file = sealed.file()?;
    let permitted = file.permitted_subclasses()?;
    let (loader, sealed_loader) = (&class.loader.name_and_id, &sealed.loader.name_and_id);
    let reason = if sealed.module != class.module {
        let [here, there] = [class, sealed].map(|class| class.module.name.as_deref().unwrap_or("unnamed module"));
        format!(
            "Failed same module check: subclass {class} is in module '{here}' with loader {loader}, and sealed class \
             {sealed} is in module '{there}' with loader {sealed_loader}"
        )
    } else if !class.is_public() && !class.in_same_runtime_package(sealed) {
        let [here, there] = [class, sealed].map(|class| match class.package() {
            b"" => "unnamed".into(),
            package => mutf8::to_string(package),
        });
        format!(
            "Failed same package check: non-public subclass {class} is in package '{here}' with classloader {loader}, \
             and sealed class {sealed} is in package '{there}' with classloader {sealed_loader}"
        )
    } else if permitted.iter().any(|&index| file.pool.class_name(index) == Some(&class.name)) {
        return None;
    } else {
        format!("Failed listed permitted subclass check: class {class} is not a permitted subclass of {sealed}")
    };
    let verb = match (sealed.is_interface(), class.is_interface()) {
        (false, _) => "inherit from sealed class",
        (true, false) => "implement sealed interface",
        (true, true) => "extend sealed interface",
    };
    Some(if known::jdk() >= 25 { reason } else { format!("class {class} cannot {verb} {sealed}") })
}
