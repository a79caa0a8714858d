//! Resolving references to fields and methods (JVMS §5.4.3.2 to §5.4.3.4).

use super::classes::class;
use super::nests;
use super::outcome::wrong_entry;
use crate::classes::describe;
use crate::classes::namespace::{access, constraints, violations};
use crate::classfile::{Constant, CpIndex, MemberRef, access as flags, descriptor, mutf8};
use crate::code::InvokeKind;
use crate::library::{errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Definition, Field, Method, lookup};
use crate::thread::{Result, Thread, Throw};

pub fn member_ref(t: &Thread, from: &'static Definition, index: CpIndex) -> Result<MemberRef<'static>> {
    from.file.pool.member(index).ok_or_else(|| wrong_entry(t, from, index))
}

/// Passes the result on, and tells the listeners if it is a failure.
pub fn report_failure<T>(result: Result<T>, from: &Definition, class: &'static Class, member: MemberRef) -> Result<T> {
    if result.is_err() {
        event::emit(|| Event::Unresolved { from: from.class, class, name: member.name, descriptor: member.descriptor });
    }
    result
}

pub fn field(t: &mut Thread, definition: &'static Definition, index: CpIndex) -> Result<&'static Field> {
    if let Some(field) = definition.resolved.field(index) {
        return Ok(field);
    }
    let Constant::Field(member) = definition.file.pool.get(index) else {
        return Err(wrong_entry(t, definition, index));
    };
    let named = class(t, definition, member.class)?;
    let found = accessible_field(t, definition.class, named, member);
    let field = report_failure(found, definition, named, member)?;
    definition.resolved.set_field(&definition.file.pool, index, field);
    Ok(field)
}

fn accessible_field(
    t: &mut Thread,
    from: &'static Class,
    named: &'static Class,
    member: MemberRef,
) -> Result<&'static Field> {
    let field = find_field(t, named, member.name, member.descriptor)?;
    if !nests::may_use_member(t, from, named, field.class, field.access)? {
        return Err(illegal_access(t, from, field.class, field.access, &format!("field {field}")));
    }
    constrain_field(t, from, field).map(|()| field)
}

pub fn find_field(t: &Thread, named: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Field> {
    lookup::field(named, name, descriptor).ok_or_else(|| {
        let (name, ty) = (mutf8::to_string(name), descriptor::external(descriptor));
        let message = if jdk().explains_missing_fields {
            format!("Class {named} does not have member field '{ty} {name}'")
        } else {
            name
        };
        t.throw(&errors::NO_SUCH_FIELD, message)
    })
}

pub fn constrain_field(t: &Thread, from: &Class, field: &Field) -> Result<()> {
    match constraints::impose_on_descriptor(field.descriptor, from, field.class) {
        Some(name) => Err(violations::on_field(t, from, field, &name)),
        None => Ok(()),
    }
}

fn illegal_access(t: &Thread, from: &'static Class, declaring: &'static Class, access: u16, member: &str) -> Throw {
    if jdk().has_terse_errors {
        return t.throw(&errors::ILLEGAL_ACCESS_ERROR, format!("tried to access {member} from class {from}"));
    }
    let words = [(flags::ABSTRACT, "abstract "), (flags::PROTECTED, "protected "), (flags::PRIVATE, "private ")];
    let words: String = words.iter().filter(|(flag, _)| access & flag != 0).map(|(_, word)| *word).collect();
    let mut message = format!("class {from} tried to access {words}{member}{}", describe::places(from, declaring));
    let nests = Vec::from_iter([from, declaring].into_iter().filter_map(|class| nests::why_no_nest(t, class)));
    if access & flags::PRIVATE != 0 && !nests.is_empty() {
        message += &format!(", ({})", nests.join(", "));
    }
    t.throw(&errors::ILLEGAL_ACCESS_ERROR, message)
}

/// Gives the class that the reference names, and the method, for a call of this kind.
pub fn method(
    t: &mut Thread,
    definition: &'static Definition,
    index: CpIndex,
    kind: InvokeKind,
) -> Result<(&'static Class, &'static Method)> {
    let member = member_ref(t, definition, index)?;
    let named = class(t, definition, member.class)?;
    check_holder(t, named, kind)?;
    // JDK 8 lets a call without dispatch use either kind of entry, and old compilers rely on that.
    if named.is_interface() != definition.file.pool.is_interface_method(index) && jdk().checks_reference_tags {
        let method = describe::method(named, member.name, member.descriptor);
        let tag = if named.is_interface() { "InterfaceMethodref" } else { "Methodref" };
        return Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Method {method} must be {tag} constant")));
    }
    if let Some(method) = definition.resolved.method(index) {
        return Ok((named, method));
    }
    let found = accessible_method(t, definition.class, named, member);
    let method = report_failure(found, definition, named, member)?;
    definition.resolved.set_method(&definition.file.pool, index, method);
    Ok((named, method))
}

fn accessible_method(
    t: &mut Thread,
    from: &'static Class,
    named: &'static Class,
    member: MemberRef,
) -> Result<&'static Method> {
    let method = find_method(t, named, member.name, member.descriptor)?;
    check_method_access(t, from, named, method, member.descriptor)?;
    constrain_method(t, from, named, method).map(|()| method)
}

/// A call with dispatch must name the kind of class that its instruction is for.
pub fn check_holder(t: &Thread, named: &Class, kind: InvokeKind) -> Result<()> {
    let (found, expected) = match kind {
        InvokeKind::Virtual if named.is_interface() => ("interface", "class"),
        InvokeKind::Interface if !named.is_interface() => ("class", "interface"),
        _ => return Ok(()),
    };
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Found {found} {named}, but {expected} was expected")))
}

pub fn find_method(t: &Thread, named: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Method> {
    let found = lookup::method(named, name, descriptor).or_else(|| lookup::signature_polymorphic(named, name));
    let method = found.ok_or_else(|| describe::no_such_method(t, named, name, descriptor))?;
    if name != b"<init>" || method.class == named {
        return Ok(method);
    }
    let constructor = describe::signature(name, descriptor);
    Err(t.throw(&errors::NO_SUCH_METHOD, format!("{named}: method {constructor} not found")))
}

/// `descriptor` is the reference's, which a signature polymorphic method does not share.
pub fn check_method_access(
    t: &mut Thread,
    from: &'static Class,
    named: &'static Class,
    method: &'static Method,
    descriptor: &[u8],
) -> Result<()> {
    let access = if named.is_array() && method.name() == b"clone" { flags::PUBLIC } else { method.access };
    if nests::may_use_member(t, from, named, method.class, access)? {
        return Ok(());
    }
    let member = format!("method {}", describe::method(method.class, method.name(), descriptor));
    Err(illegal_access(t, from, method.class, access, &member))
}

pub fn constrain_method(t: &Thread, from: &Class, named: &Class, method: &Method) -> Result<()> {
    match constraints::impose_on_descriptor(method.descriptor(), from, method.class) {
        Some(name) => Err(violations::on_method(t, from, named, method, &name)),
        None => Ok(()),
    }
}

/// A special call names no interface but the caller or a direct superinterface. The verifier cannot see that of an
/// anonymous class, or where a `Methodref` names the interface.
pub fn check_special_interface(t: &Thread, from: &Class, named: &'static Class, method: &Method) -> Result<()> {
    let (host, is_exempt) = (access::rights_of(from), from.flags.accessor || from.flags.generated);
    if !named.is_interface() || named == host || host.interfaces.contains(&named) || is_exempt {
        return Ok(());
    }
    let place = if jdk().says_not_direct_superinterface { "not in a direct" } else { "in an indirect" };
    let method = describe::method(named, method.name(), method.descriptor());
    Err(t.throw(
        &errors::INCOMPATIBLE_CLASS_CHANGE,
        format!("Interface method reference: {method}, is {place} superinterface of {from}"),
    ))
}

/// A static method takes `invokestatic`, and no other does.
pub fn check_static(t: &Thread, named: &Class, method: &Method, kind: InvokeKind) -> Result<()> {
    let expectation = match kind {
        _ if method.is_static() == (kind == InvokeKind::Static) => return Ok(()),
        InvokeKind::Static => "Expected static method",
        InvokeKind::Interface => "Expected instance not static method",
        _ => "Expecting non-static method",
    };
    let method =
        describe::method(if jdk().has_terse_errors { named } else { method.class }, method.name(), method.descriptor());
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("{expectation} {method}")))
}
