//! Which classes have their assertions on.

use super::binding::{Native, native};
use crate::classes::describe;
use crate::classfile::BasicType;
use crate::heap::{self, strings};
use crate::library;
use crate::model::{Class, known};
use crate::options::{Assertions, options};
use crate::thread::{Handle, Result, Thread};
use crate::upcalls;

pub static NATIVES: &[Native] = &[
    native!(class::DESIRED_ASSERTION_STATUS, |t, class: Handle| wants_assertions(t.mirrored(class))),
    native!(class_loader::RETRIEVE_DIRECTIVES, |t| assertion_directives(t)?),
];

/// An option for the class beats one for its innermost package, which beats the default. Later options win.
fn wants_assertions(class: &Class) -> bool {
    let (name, package) = (class.to_string(), describe::dotted(class.package()));
    let within = |outer: &str| {
        package.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || !outer.is_empty() && rest.starts_with('.'))
    };
    let ranked = options().assertions.iter().filter_map(|option| match option {
        Assertions::Class(named, on) if *named == name => Some((usize::MAX, *on)),
        Assertions::Package(named, on) if within(named) => Some((named.len() + 1, *on)),
        Assertions::System(on) if class.loader.is_bootstrap() => Some((0, *on)),
        Assertions::User(on) if !class.loader.is_bootstrap() => Some((0, *on)),
        _ => None,
    });
    ranked.max_by_key(|(rank, _)| *rank).is_some_and(|(_, on)| on)
}

fn assertion_directives<'s>(t: &mut Thread<'s>) -> Result<Handle<'s>> {
    let mut classes = Vec::new();
    let mut packages = Vec::new();
    let mut default = false;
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
