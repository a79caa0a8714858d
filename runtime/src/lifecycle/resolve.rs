//! Resolving references to classes, fields and methods (JVMS §5.4.3.1 to §5.4.3.4).

use super::{access, constraints, describe, library, load, method_handles, select};
use crate::classfile::{Constant, CpIndex, MemberRef, access as flags, descriptor, mutf8};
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

/// Throws a new error of the class, message and cause that an earlier attempt threw.
pub fn repeat(t: &mut Thread, failure: LinkFailure) -> Throw {
    const THROWABLE: &str = "java/lang/Throwable";
    let first = t.local(t.root(failure.error).expect("the owner keeps it"));
    let class = t.class_of(first);
    if !class.loader.is_bootstrap() || class.declared_method(b"<init>", b"(Ljava/lang/String;)V").is_none() {
        return t.rethrow(first);
    }
    let message = t.obj(first).get_ref(field!(THROWABLE, "detailMessage")).map(strings::to_rust);
    let cause = t.field(first, field!(THROWABLE, "cause")).filter(|&cause| t.obj(cause) != t.obj(first));
    match std::str::from_utf8(&class.name) {
        Ok(name) => t.throw_caused(name, message, cause.filter(|_| known::jdk() > 8)),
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
        Some(failure) => repeat(t, failure),
        None => wrong_entry(t, definition, index),
    })
}

pub fn class(t: &mut Thread, definition: &'static Definition, index: CpIndex) -> Result<&'static Class> {
    let Some(name) = definition.file.pool.class_name(index) else { return Err(wrong_entry(t, definition, index)) };
    let from = definition.class;
    let attempt = |t: &mut Thread, definition: &Definition| {
        let class = if name == definition.file.name { from } else { load::load(t, from.loader, name)? };
        check_class_access(t, from, class)?;
        definition.resolved.set_class(&definition.file.pool, index, class);
        Ok(())
    };
    settle(t, definition, index, |definition| definition.resolved.class(index), attempt)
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
    let field = field_in(t, Some(definition.class), named, member.name, member.descriptor)
        .inspect_err(|_| unresolved(definition, named, member))?;
    definition.resolved.set_field(&definition.file.pool, index, field);
    Ok(field)
}

/// Without `from`, access and constraints go unchecked.
pub fn field_in(
    t: &mut Thread,
    from: Option<&'static Class>,
    named: &'static Class,
    name: &[u8],
    descriptor: &[u8],
) -> Result<&'static Field> {
    let Some(field) = look_up_field(named, name, descriptor) else {
        let (name, ty) = (mutf8::to_string(name), descriptor::external(descriptor));
        let message =
            if known::jdk() >= 21 { format!("Class {named} does not have member field '{ty} {name}'") } else { name };
        return Err(t.throw("java/lang/NoSuchFieldError", message));
    };
    let Some(from) = from else { return Ok(field) };
    let places = || describe::places(from, field.class);
    if !access::may_use_member(t, from, named, field.class, field.access)? {
        return Err(illegal_access(t, from, field.access, &format!("field {field}"), &places()));
    }
    if let Some(name) = constraints::impose_on_descriptor(descriptor, from, field.class) {
        let message = format!(
            "loader constraint violation: when resolving field \"{}\" of type {}, the class loader {} of the current \
             class, {from}, and the class loader {} for the field's defining {}, {}, have different Class objects for \
             type {1}{}",
            mutf8::to_string(field.name),
            name.replace('/', "."),
            from.loader.name_and_id,
            field.class.loader.name_and_id,
            describe::kind(field.class),
            field.class,
            places(),
        );
        return Err(t.throw("java/lang/LinkageError", message));
    }
    Ok(field)
}

fn illegal_access(t: &Thread, from: &Class, access: u16, member: &str, places: &str) -> Throw {
    let words = [(flags::ABSTRACT, "abstract "), (flags::PROTECTED, "protected "), (flags::PRIVATE, "private ")];
    let words: String = words.iter().filter(|(flag, _)| access & flag != 0).map(|(_, word)| *word).collect();
    match known::jdk() {
        8 => t.throw(ILLEGAL_ACCESS, format!("tried to access {member} from class {from}")),
        _ => t.throw(ILLEGAL_ACCESS, format!("class {from} tried to access {words}{member}{places}")),
    }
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
    let message = match known::jdk() {
        8 => format!("{class}.{}{}", mutf8::to_string(name), mutf8::to_string(descriptor)),
        _ => format!("'{}'", Method::external_name_of(class, name, descriptor)),
    };
    t.throw("java/lang/NoSuchMethodError", message)
}

/// Gives the class that the reference names, and the method.
pub fn method(
    t: &mut Thread,
    definition: &'static Definition,
    index: CpIndex,
) -> Result<(&'static Class, &'static Method)> {
    let member = member_ref(t, definition, index)?;
    let named = class(t, definition, member.class)?;
    if let Some(method) = definition.resolved.method(index) {
        return Ok((named, method));
    }
    let is_interface = matches!(definition.file.pool.get(index), Constant::InterfaceMethod(_));
    if named.is_interface() != is_interface {
        let (found, expected) = if is_interface { ("class", "interface") } else { ("interface", "class") };
        return Err(t.throw(INCOMPATIBLE, format!("Found {found} {named}, but {expected} was expected")));
    }
    let method = method_in(t, Some(definition.class), named, member.name, member.descriptor)
        .inspect_err(|_| unresolved(definition, named, member))?;
    definition.resolved.set_method(&definition.file.pool, index, method);
    Ok((named, method))
}

/// Without `from`, access and constraints go unchecked.
pub fn method_in(
    t: &mut Thread,
    from: Option<&'static Class>,
    named: &'static Class,
    name: &[u8],
    descriptor: &[u8],
) -> Result<&'static Method> {
    let found = look_up_method(named, name, descriptor).or_else(|| method_handles::signature_polymorphic(named, name));
    let method = found.filter(|method| name != b"<init>" || method.class == named);
    let method = method.ok_or_else(|| no_such_method(t, named, name, descriptor))?;
    let Some(from) = from else { return Ok(method) };
    let places = || describe::places(from, method.class);
    let access = if named.is_array() && name == b"clone" { flags::PUBLIC } else { method.access };
    if !access::may_use_member(t, from, named, method.class, access)? {
        let member = if known::jdk() == 8 {
            format!("method {method:#}")
        } else {
            format!("method '{}'", method.external_name())
        };
        return Err(illegal_access(t, from, access, &member, &places()));
    }
    if let Some(name) = constraints::impose_on_descriptor(method.descriptor(), from, method.class) {
        let message = format!(
            "loader constraint violation: when resolving {}method '{}' the class loader {} of the current class, {}, \
             and the class loader {} for the method's defining class, {}, have different Class objects for the type \
             {name} used in the signature{}",
            if named.is_interface() { "interface " } else { "" },
            method.external_name(),
            from.loader.name_and_id,
            mutf8::to_string(&from.name),
            method.class.loader.name_and_id,
            mutf8::to_string(&method.class.name),
            places(),
        );
        return Err(t.throw("java/lang/LinkageError", message));
    }
    Ok(method)
}
