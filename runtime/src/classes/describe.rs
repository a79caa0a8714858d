//! The phrases in which error messages place a class.

use crate::classfile::{descriptor, mutf8};
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::{Class, Loader, Method, Obj};
use crate::thread::{Thread, Throw};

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

/// As [`place`], and the parent of a loader that is not one of the JDK's three.
pub fn place_and_parent(t: &Thread, class: &Class) -> String {
    let loader = class.loader.object.filter(|_| !class.loader.owner.permanent).and_then(|root| t.root(root));
    let Some(loader) = loader else { return place(class) };
    let parent = match loader.get_ref(&library::class_loader::PARENT) {
        None => Loader::bootstrap().name_and_id.clone(),
        Some(parent) => parent.get_ref(&library::class_loader::NAME_AND_ID).map(strings::to_rust).unwrap_or_default(),
    };
    format!("{}, parent loader {parent}", place(class))
}

/// ` (A and B are in ...)`, which JDK 8 does not say.
pub fn places(first: &Class, second: &Class) -> String {
    if jdk().has_terse_errors {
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

/// `java/lang/String`.
pub fn slashed(class: &Class) -> String {
    mutf8::to_string(&class.name)
}

/// For a name in internal form.
pub fn dotted(name: &[u8]) -> String {
    mutf8::to_string(name).replace('/', ".")
}

/// A method of `class`: `'int A.m(long)'`, or on JDK 8 `A.m(J)I`.
pub fn method(class: &Class, name: &[u8], descriptor: &[u8]) -> String {
    if jdk().has_terse_errors {
        return format!("{class}.{}{}", mutf8::to_string(name), mutf8::to_string(descriptor));
    }
    format!("'{}'", Method::external_name_of(class, name, descriptor))
}

/// As [`method`], without the class.
pub fn signature(name: &[u8], signature: &[u8]) -> String {
    let name = mutf8::to_string(name);
    let parameters = descriptor::parameters(signature).map(descriptor::external);
    if jdk().has_terse_errors {
        return name + &mutf8::to_string(signature);
    }
    format!(
        "'{} {name}({})'",
        descriptor::external(descriptor::result(signature)),
        Vec::from_iter(parameters).join(", ")
    )
}

/// `java.lang.Error: message`, as `Throwable.toString` has it unless overridden.
pub fn throwable(throwable: Obj) -> String {
    match throwable.get_ref(&library::throwable::DETAIL_MESSAGE) {
        Some(message) => format!("{}: {}", throwable.class(), strings::to_rust(message)),
        None => throwable.class().to_string(),
    }
}

pub fn thread_name(thread: Obj) -> String {
    thread.get_ref(&library::thread::NAME).map(strings::to_rust).unwrap_or_default()
}

pub fn no_such_method(t: &Thread, class: &Class, name: &[u8], descriptor: &[u8]) -> Throw {
    t.throw(&errors::NO_SUCH_METHOD, method(class, name, descriptor))
}
