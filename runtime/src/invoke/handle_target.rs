//! Resolving the member that a method handle stands for (JVMS §5.4.3.5), whether a constant or a `Lookup` names it.

use super::member_names::kind;
use crate::classes::link::link;
use crate::classes::{resolve, select};
use crate::code::InvokeKind;
use crate::library::{KnownClass, errors, jdk};
use crate::model::{Class, Field, Method, known};
use crate::thread::{Result, Thread};

/// Who asks for a member.
#[derive(Clone, Copy)]
pub enum Caller {
    /// The library itself, for which nothing is checked.
    Trusted,
    /// `publicLookup`, whose class is only a stand-in, so that no loading constraint may bind its loader.
    Public(&'static Class),
    Class(&'static Class),
}

/// An array has the members of `Object`, and a primitive type has none.
fn holder(t: &mut Thread, named: &'static Class, error: &KnownClass, noun: &str) -> Result<&'static Class> {
    if named.is_primitive() {
        return Err(t.throw(error, format!("{noun} resolution failed")));
    }
    let named = if named.is_array() { known::classes().object } else { named };
    link(t, named).map(|()| named)
}

/// The library checks access to fields.
pub fn field(
    t: &mut Thread,
    caller: Caller,
    named: &'static Class,
    name: &[u8],
    descriptor: &[u8],
) -> Result<&'static Field> {
    let named = holder(t, named, &errors::NO_SUCH_FIELD, "field")?;
    let field = resolve::find_field(t, named, name, descriptor)?;
    if let Caller::Class(from) = caller {
        resolve::constrain_field(t, from, field)?;
    }
    Ok(field)
}

pub fn method(
    t: &mut Thread,
    caller: Caller,
    kind: u8,
    named: &'static Class,
    name: &[u8],
    descriptor: &[u8],
) -> Result<&'static Method> {
    let error = if jdk().has_terse_errors { &errors::NO_SUCH_FIELD } else { &errors::NO_SUCH_METHOD };
    let named = holder(t, named, error, "method")?;
    let invoke = invoke_kind(kind);
    resolve::check_holder(t, named, invoke)?;
    let method = resolve::find_method(t, named, name, descriptor)?;
    if let Caller::Public(from) | Caller::Class(from) = caller {
        resolve::check_method_access(t, from, named, method, descriptor)?;
    }
    if let Caller::Class(from) = caller {
        resolve::constrain_method(t, from, named, method)?;
    }
    resolve::check_static(t, named, method, invoke)?;
    if let (kind::INVOKE_SPECIAL, Caller::Class(from)) = (kind, caller) {
        check_special(t, from, named, method)?;
    }
    Ok(method)
}

pub fn invoke_kind(kind: u8) -> InvokeKind {
    match kind {
        kind::INVOKE_VIRTUAL => InvokeKind::Virtual,
        kind::INVOKE_STATIC => InvokeKind::Static,
        kind::INVOKE_INTERFACE => InvokeKind::Interface,
        _ => InvokeKind::Special,
    }
}

/// What verifying and linking an `invokespecial` in `from` would check.
fn check_special(t: &Thread, from: &'static Class, named: &'static Class, method: &'static Method) -> Result<()> {
    resolve::check_special_interface(t, from, named, method)?;
    // Where default methods are about, `java` lets such a handle be made, and fails when it is called.
    if method.class != named && method.class.is_interface() && named.flags.has_default_methods {
        return Ok(());
    }
    select::select_special(t, from, named, method).map(drop)
}
