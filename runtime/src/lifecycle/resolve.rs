//! Resolving references to classes, fields and methods (JVMS §5.4.3.1 to §5.4.3.4).

use super::{access, constraints, describe, library, load, method_handles, select, violations};
use crate::classfile::{Constant, CpIndex, MemberRef, access as flags, descriptor, mutf8};
use crate::code::InvokeKind;
use crate::field;
use crate::heap::strings;
use crate::model::event::{self, Event};
use crate::model::{Class, Definition, Field, LinkFailure, Method, known};
use crate::thread::{Result, Thread, Throw};

pub const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";
pub const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessError";

pub fn definition(class: &'static Class) -> &'static Definition {
    class.definition.as_ref().expect("only classes with a class file have a constant pool")
}

/// For unverified code that names the wrong kind of entry.
pub fn wrong_entry(t: &Thread, from: &Definition, index: CpIndex) -> Throw {
    let from = from.class;
    t.throw("java/lang/VerifyError", format!("Illegal type at constant pool entry {} in class {from}", index.0))
}

/// Throws a new error of the class and message that an earlier attempt at `entry` threw. Only an entry of the pool keeps
/// the cause, and names what it refers to if there was no message.
pub fn repeat(t: &mut Thread, failure: LinkFailure, from: &Definition, entry: CpIndex) -> Throw {
    const THROWABLE: &str = "java/lang/Throwable";
    let first = t.local(t.root(failure.error).expect("the owner keeps it"));
    let class = t.class_of(first);
    if !class.loader.is_bootstrap() || class.declared_method(b"<init>", b"(Ljava/lang/String;)V").is_none() {
        return t.rethrow(first);
    }
    let subject = match from.file.pool.get(entry) {
        Constant::Class(text) | Constant::MethodType(text) => Some(text),
        Constant::MethodHandle { reference, .. } => from.file.pool.member(reference).map(|member| member.name),
        Constant::Dynamic(dynamic) => Some(dynamic.name),
        _ => None,
    };
    let message = t.obj(first).get_ref(field!(THROWABLE, "detailMessage")).map(strings::to_rust);
    let cause = t.field(first, field!(THROWABLE, "cause")).filter(|&cause| t.obj(cause) != t.obj(first));
    let cause = cause.filter(|_| known::jdk() > 8 && subject.is_some());
    match std::str::from_utf8(&class.name) {
        Ok(name) => t.throw_caused(name, message.or_else(|| subject.map(mutf8::to_string)), cause),
        Err(_) => t.rethrow(first),
    }
}

/// Leaves the exception thrown, and keeps it if it is a `LinkageError`, which is the only kind that is repeated.
pub fn as_failure(t: &mut Thread, from: &Class, throw: Throw) -> (Throw, Option<LinkFailure>) {
    let error = t.catch(throw);
    let lasting = library::is_instance(t, error, "java/lang/LinkageError");
    (t.rethrow(error), lasting.then(|| LinkFailure { error: from.owner.root(Some(t.obj(error))) }))
}

/// Runs `attempt` until the entry has an outcome. The first one stays, whichever thread got it.
pub fn settle<T>(
    t: &mut Thread,
    definition: &'static Definition,
    index: CpIndex,
    outcome: impl Fn(&Definition) -> Option<T>,
    attempt: impl FnOnce(&mut Thread, &'static Definition) -> Result<()>,
) -> Result<T> {
    if outcome(definition).is_none()
        && definition.resolved.failure(index).is_none()
        && let Err(throw) = t.scope(|t| attempt(t, definition))
    {
        let (throw, failure) = as_failure(t, definition.class, throw);
        if failure.is_none_or(|failure| definition.resolved.set_failure(&definition.file.pool, index, failure)) {
            return Err(throw);
        }
        t.discard(throw);
    }
    outcome(definition).ok_or_else(|| match definition.resolved.failure(index) {
        Some(failure) => repeat(t, failure, definition, index),
        None => wrong_entry(t, definition, index),
    })
}

pub fn class(t: &mut Thread, definition: &'static Definition, index: CpIndex) -> Result<&'static Class> {
    let Some(name) = definition.file.pool.class_name(index) else { return Err(wrong_entry(t, definition, index)) };
    let from = definition.class;
    let attempt = |t: &mut Thread, definition: &Definition| {
        let class = if is_own_name(definition, name) { from } else { load::load(t, from.loader, name)? };
        check_class_access(t, from, class)?;
        definition.resolved.set_class(&definition.file.pool, index, class);
        Ok(())
    };
    settle(t, definition, index, |definition| definition.resolved.class(index), attempt)
}

/// Whether the name denotes the class itself wherever its pool has it. From JDK 15 on, a hidden class is only its
/// `this_class` entry, unless the VM wrote it.
pub fn is_own_name(definition: &Definition, name: &[u8]) -> bool {
    let flags = definition.class.flags;
    name == definition.file.name && (!flags.hidden || flags.generated || known::jdk() == 8)
}

pub fn check_class_access(t: &Thread, from: &Class, class: &Class) -> Result<()> {
    access::check_class(t, from, class).map_err(|reason| {
        let (class, verb) = (class.element_class(), if known::jdk() == 8 { "tried" } else { "failed" });
        let plain = || format!("{verb} to access class {class} from class {from}{}", describe::places(class, from));
        t.throw(ILLEGAL_ACCESS, reason.unwrap_or_else(plain))
    })
}

pub fn member_ref(t: &Thread, from: &'static Definition, index: CpIndex) -> Result<MemberRef<'static>> {
    from.file.pool.member(index).ok_or_else(|| wrong_entry(t, from, index))
}

pub fn unresolved(from: &Definition, class: &'static Class, MemberRef { name, descriptor, .. }: MemberRef) {
    event::emit(|| Event::Unresolved { from: from.class, class, name, descriptor });
}

pub fn look_up_field(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
    class.ancestry().find_map(|class| {
        // The secondary supertypes start with the direct superinterfaces, each followed by its own.
        let inherited = class.superclass.map_or(&[][..], |superclass| &superclass.secondary_supers);
        let new = |interface: &&Class| class.interfaces.iter().any(|direct| direct.is_subtype_of(interface));
        let interfaces = class.superinterfaces().filter(|interface| inherited.is_empty() || new(interface));
        std::iter::once(class).chain(interfaces).find_map(|class| class.declared_field(name, descriptor))
    })
}

pub fn field(t: &mut Thread, definition: &'static Definition, index: CpIndex) -> Result<&'static Field> {
    if let Some(field) = definition.resolved.field(index) {
        return Ok(field);
    }
    let Constant::Field(member) = definition.file.pool.get(index) else {
        return Err(wrong_entry(t, definition, index));
    };
    let named = class(t, definition, member.class)?;
    let field =
        accessible_field(t, definition.class, named, member).inspect_err(|_| unresolved(definition, named, member))?;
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
    if !access::may_use_member(t, from, named, field.class, field.access)? {
        return Err(illegal_access(t, from, field.class, field.access, &format!("field {field}")));
    }
    constrain_field(t, from, field).map(|()| field)
}

pub fn find_field(t: &Thread, named: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Field> {
    look_up_field(named, name, descriptor).ok_or_else(|| {
        let (name, ty) = (mutf8::to_string(name), descriptor::external(descriptor));
        let message =
            if known::jdk() >= 21 { format!("Class {named} does not have member field '{ty} {name}'") } else { name };
        t.throw("java/lang/NoSuchFieldError", message)
    })
}

pub fn constrain_field(t: &Thread, from: &Class, field: &Field) -> Result<()> {
    match constraints::impose_on_descriptor(field.descriptor, from, field.class) {
        Some(name) => Err(violations::on_field(t, from, field, &name)),
        None => Ok(()),
    }
}

fn illegal_access(t: &Thread, from: &'static Class, declaring: &'static Class, access: u16, member: &str) -> Throw {
    if known::jdk() == 8 {
        return t.throw(ILLEGAL_ACCESS, format!("tried to access {member} from class {from}"));
    }
    let words = [(flags::ABSTRACT, "abstract "), (flags::PROTECTED, "protected "), (flags::PRIVATE, "private ")];
    let words: String = words.iter().filter(|(flag, _)| access & flag != 0).map(|(_, word)| *word).collect();
    let mut message = format!("class {from} tried to access {words}{member}{}", describe::places(from, declaring));
    let nests = Vec::from_iter([from, declaring].into_iter().filter_map(|class| access::why_no_nest(t, class)));
    if access & flags::PRIVATE != 0 && !nests.is_empty() {
        message += &format!(", ({})", nests.join(", "));
    }
    t.throw(ILLEGAL_ACCESS, message)
}

pub fn look_up_method(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
    let hash = Method::hash_of(name, descriptor);
    let inherited =
        |method: &&Method| !class.is_interface() || method.class == class || method.is_public() && !method.is_static();
    let in_classes =
        class.ancestry().find_map(|class| class.methods.find_hashed(hash, name, descriptor).filter(inherited));
    in_classes.or_else(|| {
        let candidates = select::maximally_specific(class, name, descriptor);
        candidates.iter().find(|method| !method.is_abstract()).or(candidates.first()).copied()
    })
}

pub fn no_such_method(t: &Thread, class: &Class, name: &[u8], descriptor: &[u8]) -> Throw {
    t.throw("java/lang/NoSuchMethodError", describe::method(class, name, descriptor))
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
    if named.is_interface() != definition.file.pool.is_interface_method(index) && known::jdk() > 8 {
        let method = describe::method(named, member.name, member.descriptor);
        let tag = if named.is_interface() { "InterfaceMethodref" } else { "Methodref" };
        return Err(t.throw(INCOMPATIBLE, format!("Method {method} must be {tag} constant")));
    }
    if let Some(method) = definition.resolved.method(index) {
        return Ok((named, method));
    }
    let method =
        accessible_method(t, definition.class, named, member).inspect_err(|_| unresolved(definition, named, member))?;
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
    Err(t.throw(INCOMPATIBLE, format!("Found {found} {named}, but {expected} was expected")))
}

pub fn find_method(t: &Thread, named: &'static Class, name: &[u8], descriptor: &[u8]) -> Result<&'static Method> {
    let found = look_up_method(named, name, descriptor).or_else(|| method_handles::signature_polymorphic(named, name));
    let method = found.ok_or_else(|| no_such_method(t, named, name, descriptor))?;
    if name != b"<init>" || method.class == named {
        return Ok(method);
    }
    let constructor = describe::signature(name, descriptor);
    Err(t.throw("java/lang/NoSuchMethodError", format!("{named}: method {constructor} not found")))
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
    if access::may_use_member(t, from, named, method.class, access)? {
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
    let place = if known::jdk() >= 25 { "not in a direct" } else { "in an indirect" };
    let method = describe::method(named, method.name(), method.descriptor());
    Err(t.throw(INCOMPATIBLE, format!("Interface method reference: {method}, is {place} superinterface of {from}")))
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
        describe::method(if known::jdk() == 8 { named } else { method.class }, method.name(), method.descriptor());
    Err(t.throw(INCOMPATIBLE, format!("{expectation} {method}")))
}
