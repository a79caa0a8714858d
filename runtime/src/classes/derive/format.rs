//! The errors of a class file that cannot be the class asked for (JVMS §5.3.5, step 2).

use super::request::Request;
use crate::classes::describe;
use crate::classfile::{FormatError, FormatErrorKind, mutf8};
use crate::library::{errors, jdk};
use crate::model::Class;
use crate::thread::{Result, Thread, Throw};

pub fn check_name(t: &Thread, found: &[u8], request: &Request) -> Result<()> {
    let Some(wanted) = request.name.filter(|&wanted| wanted != found && request.hidden.is_none()) else {
        return Ok(());
    };
    let names = if jdk().swaps_wrong_names { [found, wanted] } else { [wanted, found] };
    let [first, second] = names.map(mutf8::to_string);
    Err(t.throw(&errors::NO_CLASS_DEF_FOUND, format!("{first} (wrong name: {second})")))
}

/// Only the JDK's own loaders define classes in `java`.
pub fn check_package(t: &Thread, name: &[u8], request: &Request) -> Result<()> {
    let may_define_java = request.loader.is_bootstrap() || request.loader.platform && jdk().has_modules;
    if may_define_java || request.hidden.is_some() || !name.starts_with(b"java/") {
        return Ok(());
    }
    let package = describe::dotted(Class::package_of(name));
    Err(t.throw(&errors::SECURITY, format!("Prohibited package name: {package}")))
}

pub fn refuse(t: &Thread, error: FormatError) -> Throw {
    let class = match error.kind {
        FormatErrorKind::ClassFormat => &errors::CLASS_FORMAT,
        FormatErrorKind::UnsupportedClassVersion => &errors::UNSUPPORTED_CLASS_VERSION,
        FormatErrorKind::NoClassDefFound => &errors::NO_CLASS_DEF_FOUND,
    };
    t.throw(class, error.message)
}
