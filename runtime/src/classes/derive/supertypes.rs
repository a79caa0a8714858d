//! Checking that a class may have its direct supertypes (JVMS §5.3.5).

use crate::classes::describe::{self, dotted};
use crate::classes::namespace::access::{self, Inaccessible};
use crate::classfile::{access as flags, mutf8};
use crate::library::{self, errors, jdk};
use crate::model::Class;
use crate::thread::{Result, Thread};

/// Deeper hierarchies are refused. Real ones stay below a few dozen.
const MAX_HIERARCHY_DEPTH: usize = 10_000;

pub struct Supertypes {
    pub superclass: Option<&'static Class>,
    pub interfaces: Box<[&'static Class]>,
}

/// `of` is the name of the class that lists it.
pub fn check_interface(t: &Thread, of: &[u8], interface: &Class) -> Result<()> {
    if interface.is_interface() {
        return Ok(());
    }
    if jdk().has_terse_errors {
        return Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, "Implementing class"));
    }
    let (name, place) = (dotted(of), describe::place(interface));
    let message = format!("class {name} can not implement {interface}, because it is not an interface ({place})");
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, message))
}

pub fn check_superclass(t: &Thread, of: &[u8], superclass: &Class) -> Result<()> {
    if superclass.is_interface() {
        return Err(t.throw(
            &errors::INCOMPATIBLE_CLASS_CHANGE,
            format!("class {} has interface {superclass} as super class", dotted(of)),
        ));
    }
    if superclass.access & flags::FINAL == 0 {
        return Ok(());
    }
    if jdk().verifies_final_supertypes {
        return Err(t.throw(&errors::VERIFY_ERROR, "Cannot inherit from final class"));
    }
    Err(t.throw(
        &errors::INCOMPATIBLE_CLASS_CHANGE,
        format!("class {} cannot inherit from final class {superclass}", dotted(of)),
    ))
}

impl Supertypes {
    pub fn check_depth(&self, t: &Thread, of: &[u8]) -> Result<()> {
        let mut direct = self.superclass.iter().chain(&self.interfaces);
        if direct.all(|class| class.secondary_supers.len() <= MAX_HIERARCHY_DEPTH) {
            return Ok(());
        }
        Err(t.throw(&errors::LINKAGE_ERROR, format!("{} has more than {MAX_HIERARCHY_DEPTH} supertypes", dotted(of))))
    }
}

/// Whether the class may have its supertypes, which takes its module to tell.
pub(super) fn check_access(t: &Thread, class: &'static Class) -> Result<()> {
    for supertype in class.superclass.iter().chain(&class.interfaces) {
        if let Some(message) = sealing_refusal(supertype, class) {
            return Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, message));
        }
        if let Some(message) = reflection_refusal(t, supertype, class).or_else(|| access_refusal(t, supertype, class)) {
            return Err(t.throw(&errors::ILLEGAL_ACCESS_ERROR, message));
        }
    }
    Ok(())
}

/// A subclass of `MagicAccessorImpl` is neither verified nor checked for access, so only reflection may define one.
fn reflection_refusal(t: &Thread, supertype: &Class, class: &Class) -> Option<String> {
    let is_guarded = jdk().guards_reflection_package && !supertype.is_interface();
    let package = Class::package_of(library::method_accessor::CLASS.name().as_bytes());
    let loader = class.loader.object.filter(|_| is_guarded && supertype.package() == package)?;
    let of_reflection = library::delegating_class_loader::CLASS.loaded();
    (t.root(loader).map(|loader| loader.class()) != of_reflection).then(|| {
        let loader = &class.loader.name_and_id;
        format!("class {class} loaded by {loader} cannot access jdk/internal/reflect superclass {supertype}")
    })
}

fn access_refusal(t: &Thread, supertype: &Class, class: &Class) -> Option<String> {
    Some(match (access::check_class(t, class, supertype).err()?, supertype.is_interface()) {
        (Inaccessible::InAnotherModule(reason), true) => format!("superinterface check failed: {reason}"),
        (Inaccessible::InAnotherModule(reason), false) => format!("superclass access check failed: {reason}"),
        (Inaccessible::NotPublic, is_interface) => {
            let noun = match is_interface {
                true => "superinterface",
                false if supertype.is_abstract() && !jdk().has_terse_errors => "abstract superclass",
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
    Some(if jdk().explains_sealing { reason } else { format!("class {class} cannot {verb} {sealed}") })
}
