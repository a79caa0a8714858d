//! Lambdas and method references whose types need no more than a cast, boxing or unboxing.

use super::site::{ENTRY, MOST_WORDS, Site, Types};
use crate::classes::derive::Generated;
use crate::classes::{load, resolve};
use crate::classfile::opcode::*;
use crate::classfile::writer::ClassWriter;
use crate::classfile::{BasicType, Constant, access, descriptor};
use crate::heap;
use crate::invoke::handle_target;
use crate::invoke::member_names::kind;
use crate::library::{self, jdk};
use crate::model::body::Linkage;
use crate::model::{Class, Method, MethodFlags, known, lookup};
use crate::thread::{Result, Thread};
use crate::upcalls::boxing;
use std::sync::atomic::{AtomicU32, Ordering};

/// The method that does the work.
struct Target {
    opcode: u8,
    named: &'static Class,
    method: &'static Method,
    /// With the receiver, or for a constructor its result.
    types: Types,
}

impl Target {
    fn resolve(t: &mut Thread, site: &Site, handle: Constant) -> Result<Option<Target>> {
        let Constant::MethodHandle { kind: kind @ kind::INVOKE_VIRTUAL.., reference } = handle else { return Ok(None) };
        let caller = site.from.class;
        let member = resolve::member_ref(t, site.from, reference)?;
        resolve::class(t, site.from, member.class)?;
        let mut types = site.types(t, member.descriptor)?;
        let (named, method) = resolve::method(t, site.from, reference, handle_target::invoke_kind(kind))?;
        let opcode = match kind {
            _ if method.is_static() != (kind == kind::INVOKE_STATIC) || named.is_array() => return Ok(None),
            _ if method.flags().contains(MethodFlags::CALLER_SENSITIVE) || lookup::is_signature_polymorphic(method) => {
                return Ok(None);
            }
            _ if method.access & access::PROTECTED != 0 && !method.class.in_same_runtime_package(caller) => {
                return Ok(None);
            }
            kind::INVOKE_STATIC => INVOKESTATIC,
            kind::NEW_INVOKE_SPECIAL if !named.is_abstract() => INVOKESPECIAL,
            kind::INVOKE_SPECIAL if method.is_private() && named == caller => INVOKESPECIAL,
            kind::INVOKE_VIRTUAL => INVOKEVIRTUAL,
            kind::INVOKE_INTERFACE if jdk().has_nests || !method.is_private() => INVOKEINTERFACE,
            _ => return Ok(None),
        };
        if method.is_constructor() {
            types.result = named;
        } else if !method.is_static() {
            types.parameters.insert(0, named);
        }
        Ok(Some(Target { opcode, named, method, types }))
    }
}

pub fn link(t: &mut Thread, site: &Site) -> Result<Option<Linkage>> {
    let &[Constant::MethodType(erased), handle, Constant::MethodType(specific)] = site.constants().as_slice() else {
        return Ok(None);
    };
    let factory = site.types(t, site.descriptor)?;
    let erased_types = site.types(t, erased)?;
    let Some(target) = Target::resolve(t, site, handle)? else { return Ok(None) };
    let specific = site.types(t, specific)?;
    let Types { parameters: captured, result: interface } = &factory;
    let receivers = usize::from(!target.method.is_static() && !target.method.is_constructor());
    let is_passed = |(index, (given, wanted)): (usize, (&&Class, &&Class))| {
        given == wanted || index < receivers && given.is_subtype_of(wanted)
    };
    let is_plain = interface.is_interface()
        && !interface.is_a(&library::serializable::CLASS)
        && descriptor::parameter_slots(erased) <= MOST_WORDS
        && erased_types.parameters.len() == specific.parameters.len()
        && captured.len() + specific.parameters.len() == target.types.parameters.len()
        && captured.iter().zip(&target.types.parameters).enumerate().all(is_passed)
        && specific
            .parameters
            .iter()
            .zip(&erased_types.parameters)
            .all(|(specific, erased)| specific.is_subtype_of(erased))
        && specific.result.is_subtype_of(erased_types.result)
        && (receivers == 0 || !captured.is_empty() || !specific.parameters[0].is_primitive());
    // The library's own are counted apart, since the cache spares it some.
    static COUNTS: [AtomicU32; 2] = [const { AtomicU32::new(1) }; 2];
    let count = &COUNTS[usize::from(site.from.class.loader.is_bootstrap())];
    let number =
        if jdk().numbers_lambdas { format!("${}", count.fetch_add(1, Ordering::Relaxed)) } else { String::new() };
    let name = site.class_name(&format!("Lambda{number}"));
    let mut class = ClassWriter::default();
    if !is_plain || !forward(t, &mut class, &name, captured, [&erased_types, &specific], &target)? {
        return Ok(None);
    }
    class.method(access::PUBLIC, site.name, erased);
    construct(&mut class, &name, site.descriptor);
    let mut linkage = site.define(t, class.finish(&name, Some(&interface.name)), &name, Generated::WithAccessChecks)?;
    if captured.is_empty() {
        let instance = heap::new_object(t, linkage.method.class)?;
        linkage.appendix = Some(site.from.class.owner.root(Some(t.obj(instance))));
    }
    Ok(Some(linkage))
}

fn field_name(index: usize) -> Vec<u8> {
    format!("arg${}", index + 1).into()
}

/// The fields, the constructor and the entry. A lambda that captures nothing has one instance, the site's appendix.
fn construct(class: &mut ClassWriter, name: &[u8], factory: &[u8]) {
    let interface = descriptor::result(factory);
    let constructor = [&factory[..factory.len() - interface.len()], b"V"].concat();
    let mut slot = 1;
    class.op(&[ALOAD, 0]).call(INVOKESPECIAL, &library::object::CONSTRUCTOR);
    for (index, ty) in descriptor::parameters(factory).enumerate() {
        class.field(access::PRIVATE | access::FINAL, &field_name(index), ty);
        class.op(&[ALOAD, 0]).load(ty, &mut slot).member(PUTFIELD, name, &field_name(index), ty);
    }
    class.give(b"V").method(access::PRIVATE, b"<init>", &constructor);
    if slot == 1 {
        class.op(&[ALOAD, 0]).give(interface).method(
            access::STATIC,
            ENTRY,
            &[b"(Ljava/lang/Object;)", interface].concat(),
        );
    } else {
        class.with_class(NEW, name).op(&[DUP]).load_parameters(factory).member(
            INVOKESPECIAL,
            name,
            b"<init>",
            &constructor,
        );
        if jdk().has_anonymous_classes {
            // The library's class has this method there.
            class.give(interface).method(access::PRIVATE | access::STATIC, b"get$Lambda", factory);
        } else {
            class.give(interface).method(access::STATIC, ENTRY, factory);
        }
    }
}

/// Writes the code of the interface's method. Returns false if a conversion is not a plain one.
fn forward(
    t: &mut Thread,
    class: &mut ClassWriter,
    name: &[u8],
    captured: &[&Class],
    [erased, specific]: [&Types; 2],
    target: &Target,
) -> Result<bool> {
    let Target { opcode, named, method, types } = target;
    let mut slot = 1;
    if method.is_constructor() {
        class.with_class(NEW, &named.name).op(&[DUP]);
    }
    for (index, ty) in captured.iter().enumerate() {
        class.op(&[ALOAD, 0]).member(GETFIELD, name, &field_name(index), &ty.descriptor());
    }
    for ((&given, &known), &wanted) in
        erased.parameters.iter().zip(&specific.parameters).zip(&types.parameters[captured.len()..])
    {
        class.load(&given.descriptor(), &mut slot);
        if known != given {
            class.with_class(CHECKCAST, &known.name);
        }
        if !convert(t, class, known, wanted)? {
            return Ok(false);
        }
    }
    let call = if named.is_interface() { ClassWriter::interface_member } else { ClassWriter::member };
    call(class, *opcode, &named.name, method.name(), method.descriptor());
    let fits = match (types.result, erased.result) {
        (_, result) if result.basic_type == BasicType::Void => true,
        // A generic method's result, which the library takes from any `Number`.
        (given, result) if given == known::classes().object && result.is_primitive() => {
            let wrapper = match result.basic_type {
                BasicType::Boolean => &library::boolean::CLASS,
                BasicType::Char => &library::character::CLASS,
                _ => &library::number::CLASS,
            };
            let wrapper = wrapper.name().as_bytes();
            unbox(class.with_class(CHECKCAST, wrapper), wrapper, result);
            true
        }
        (given, result) if given.is_primitive() || result.is_primitive() => convert(t, class, given, specific.result)?,
        (given, result) => {
            if !given.is_subtype_of(result) {
                class.with_class(CHECKCAST, &result.name);
            }
            true
        }
    };
    class.give(&erased.result.descriptor());
    Ok(fits)
}

fn convert(t: &mut Thread, class: &mut ClassWriter, from: &'static Class, to: &'static Class) -> Result<bool> {
    match (boxing::wrapper(from.basic_type), boxing::wrapped_type(from)) {
        _ if from.is_subtype_of(to) => Ok(true),
        (Some(wrapper), _) if !to.is_primitive() => {
            let wrapper = load::load_known(t, wrapper)?;
            class.member(
                INVOKESTATIC,
                &wrapper.name,
                b"valueOf",
                &[b"(", &*from.descriptor(), b")", &wrapper.descriptor()].concat(),
            );
            Ok(wrapper.is_subtype_of(to))
        }
        (_, Some(wrapped)) if wrapped == to.basic_type => {
            unbox(class, &from.name, to);
            Ok(true)
        }
        _ => Ok(false),
    }
}

fn unbox(class: &mut ClassWriter, wrapper: &[u8], to: &Class) {
    class.member(INVOKEVIRTUAL, wrapper, &[&*to.name, b"Value"].concat(), &[b"()", &*to.descriptor()].concat());
}
