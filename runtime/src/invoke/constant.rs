//! Resolving loadable constants (JVMS §5.4.3.5 and §5.4.3.6).

use super::handle_target::{self, Caller};
use super::method_types;
use crate::classes::{describe, load, resolve};
use crate::classfile::{BasicType, Constant, CpIndex, DynamicRef, MemberRef};
use crate::heap::{self, strings};
use crate::library::{self, errors, jdk, method_handle_natives};
use crate::model::{Class, Definition, Root, lookup};
use crate::thread::{Ref, Result, Thread, Throw, Value};
use crate::upcalls::{self, boxing};

pub fn type_of(constant: Constant) -> BasicType {
    match constant {
        Constant::Integer(_) => BasicType::Int,
        Constant::Float(_) => BasicType::Float,
        Constant::Long(_) => BasicType::Long,
        Constant::Double(_) => BasicType::Double,
        Constant::Dynamic(dynamic) => BasicType::from_descriptor(dynamic.descriptor[0]),
        _ => BasicType::Reference,
    }
}

pub fn resolve<'s>(t: &mut Thread<'s>, from: &'static Definition, index: CpIndex) -> Result<Value<'s>> {
    let constant = from.file.pool.get(index);
    Ok(match constant {
        Constant::Integer(value) => value.into(),
        Constant::Float(value) => value.into(),
        Constant::Long(value) => value.into(),
        Constant::Double(value) => value.into(),
        _ => {
            let root = resolve_object(t, from, index)?;
            match type_of(constant) {
                BasicType::Reference => t.nullable(t.root(root)).into(),
                ty => Value::Bits(
                    t.root(root).and_then(|wrapper| boxing::unwrap(wrapper, ty)).ok_or_else(|| t.null_pointer())?,
                ),
            }
        }
    })
}

/// Any constant but a number. A primitive dynamic constant is wrapped.
pub fn resolve_object(t: &mut Thread, from: &'static Definition, index: CpIndex) -> Result<Root> {
    let constant = from.file.pool.get(index);
    if let Constant::Class(_) = constant {
        return Ok(resolve::class(t, from, index)?.mirror);
    }
    let attempt = |t: &mut Thread, definition: &Definition| {
        t.check_stack()?;
        heap::ensure_roots(t)?;
        let object = match constant {
            Constant::String(text) => Some(strings::intern_mutf8(t, text)?),
            Constant::MethodType(descriptor) => Some(method_types::resolve(t, from.class, descriptor)?),
            Constant::MethodHandle { kind, reference } => method_handle(t, from, index, kind, reference)?,
            Constant::Dynamic(dynamic) => {
                dynamic_constant(t, from, index, dynamic).map_err(|throw| bootstrap_failed(t, throw))?
            }
            _ => return Ok(()),
        };
        definition.resolved.set_object(&definition.file.pool, index, from.class.owner.root(t.get(object)));
        Ok(())
    };
    resolve::settle(t, from, index, |definition| definition.resolved.object(index), attempt)
}

fn method_handle<'s>(
    t: &mut Thread<'s>,
    from: &'static Definition,
    index: CpIndex,
    kind: u8,
    reference: CpIndex,
) -> Result<Ref<'s>> {
    let member = resolve::member_ref(t, from, reference)?;
    let class = resolve::class(t, from, member.class)?;
    // Otherwise the member is left to the library, after its type.
    if jdk().checks_reference_tags {
        check_tag(t, from.file.pool.get(reference), index, class)?;
        resolve::report_failure(resolve_member(t, from.class, kind, class, member), from, class, member)?;
    }
    let ty = if member.descriptor.starts_with(b"(") {
        method_types::resolve(t, from.class, member.descriptor)?
    } else {
        let class = load::load_descriptor(t, from.class.loader, member.descriptor)?;
        t.mirror(class)
    };
    let name = strings::intern_mutf8(t, member.name)?;
    let arguments =
        [t.mirror(from.class).into(), i32::from(kind).into(), t.mirror(class).into(), name.into(), ty.into()];
    let handle = upcalls::call_static(t, &method_handle_natives::LINK_METHOD_HANDLE_CONSTANT, &arguments);
    Ok(resolve::report_failure(handle, from, class, member)?.reference())
}

/// The reference of the handle at `index` must be of the kind that suits its class.
fn check_tag(t: &Thread, reference: Constant, index: CpIndex, class: &Class) -> Result<()> {
    let (method, found, expected) = match reference {
        Constant::Method(method) if class.is_interface() => (method, "Method", "InterfaceMethod"),
        Constant::InterfaceMethod(method) if !class.is_interface() => (method, "InterfaceMethod", "Method"),
        _ => return Ok(()),
    };
    let message = format!(
        "Inconsistent constant pool data in classfile for class {}. Method {} at index {} is CONSTANT_{found}Ref and \
         should be CONSTANT_{expected}Ref",
        describe::slashed(class),
        describe::signature(method.name, method.descriptor),
        index.0
    );
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, message))
}

fn resolve_member(
    t: &mut Thread,
    from: &'static Class,
    kind: u8,
    class: &'static Class,
    member: MemberRef,
) -> Result<()> {
    let MemberRef { name, descriptor, .. } = member;
    match lookup::signature_polymorphic(class, name) {
        _ if !descriptor.starts_with(b"(") => {
            handle_target::field(t, Caller::Class(from), class, name, descriptor).map(drop)
        }
        Some(method) if method.is_public() => Ok(()),
        _ => handle_target::method(t, Caller::Class(from), kind, class, name, descriptor).map(drop),
    }
}

fn dynamic_constant<'s>(
    t: &mut Thread<'s>,
    from: &'static Definition,
    index: CpIndex,
    dynamic: DynamicRef,
) -> Result<Ref<'s>> {
    let arguments = bootstrap_arguments(t, from, index, dynamic)?;
    Ok(upcalls::call_static(t, &method_handle_natives::LINK_DYNAMIC_CONSTANT, &arguments)?.reference())
}

/// What the library's linking methods take.
pub(super) fn bootstrap_arguments<'s>(
    t: &mut Thread<'s>,
    from: &'static Definition,
    index: CpIndex,
    dynamic: DynamicRef,
) -> Result<Vec<Value<'s>>> {
    let file = &from.file;
    let (method, statics) =
        file.bootstrap_method(dynamic.bootstrap).ok_or_else(|| resolve::wrong_entry(t, from, index))?;
    let method = resolve(t, from, method)?;
    let name = strings::intern_mutf8(t, dynamic.name)?;
    let ty = if dynamic.descriptor.starts_with(b"(") {
        method_types::resolve(t, from.class, dynamic.descriptor)?
    } else {
        let class = load::load_declared_type(t, from.class.loader, dynamic.descriptor)?;
        resolve::check_class_access(t, from.class, class)?;
        t.mirror(class)
    };
    let statics = if statics.is_empty() {
        None
    } else {
        Some(upcalls::make_array(t, &library::object::CLASS, &statics, |t, &index| {
            let value = resolve(t, from, index)?;
            boxing::wrap(t, type_of(file.pool.get(index)), value)
        })?)
    };
    let mut arguments = vec![t.mirror(from.class).into(), method, name.into(), ty.into(), statics.into()];
    if jdk().passes_index_to_linker {
        arguments.insert(1, i32::from(index.0).into());
    }
    Ok(arguments)
}

/// An exception that is no `Error` becomes the cause of a `BootstrapMethodError`.
pub(super) fn bootstrap_failed(t: &mut Thread, throw: Throw) -> Throw {
    let exception = t.catch(throw);
    let is_wrapped = if jdk().remembers_call_site_errors {
        !t.is_instance(exception, &errors::ERROR)
    } else {
        // The library has wrapped the others.
        t.is_instance(exception, &errors::LINKAGE_ERROR) && !t.is_instance(exception, &errors::BOOTSTRAP_METHOD)
    };
    if is_wrapped { t.throw_wrapping(&errors::BOOTSTRAP_METHOD, exception) } else { t.rethrow(exception) }
}
