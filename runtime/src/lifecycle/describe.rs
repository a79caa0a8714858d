//! The phrases in which error messages place a class.

use crate::model::{Class, known};

pub fn module(class: &Class) -> String {
    match &class.module.name {
        None => "unnamed module".into(),
        Some(name) => match class.module.version.get().filter(|_| !is_of_jdk(class)) {
            Some(version) => format!("module {name}@{version}"),
            None => format!("module {name}"),
        },
    }
}

fn is_of_jdk(class: &Class) -> bool {
    let name = class.module.name.as_deref().unwrap_or_default();
    class.loader.is_bootstrap()
        || class.module.location.get().is_some_and(|location| location.starts_with("jrt:/"))
            && (name.starts_with("java.") || name.starts_with("jdk."))
}

/// `A is in module m of loader 'app'`.
pub fn place(class: &Class) -> String {
    format!("{class} is in {} of loader {}", module(class), class.loader.name_and_id)
}

/// ` (A and B are in ...)`, which JDK 8 does not say.
pub fn places(first: &Class, second: &Class) -> String {
    if known::jdk() == 8 {
        String::new()
    } else if first.module == second.module {
        format!(" ({first} and {second} are in {} of loader {})", module(first), first.loader.name_and_id)
    } else {
        format!(" ({}; {})", place(first), place(second))
    }
}

pub fn kind(class: &Class) -> &'static str {
    match (class.is_interface(), class.is_abstract()) {
        (true, _) => "interface",
        (_, true) => "abstract class",
        _ => "class",
    }
}
