//! `MethodHandleNatives`: resolving member names, and changing the targets of call sites.

use super::binding::native;
use crate::classes::change::static_finals;
use crate::classes::describe;
use crate::classfile::{BasicType, access};
use crate::heap::strings;
use crate::installed;
use crate::invoke::handle_target::{self, Caller};
use crate::invoke::member_names::{self, kind};
use crate::invoke::{method_types, spin};
use crate::library::{self, errors, jdk};
use crate::model::compiled::{self, Subject};
use crate::model::{Class, Field, Method, MethodFlags, Obj, known, lookup};
use crate::services::reflection;
use crate::thread::{Handle, NativeFn, Ref, Result, Thread};
use crate::upcalls::{self, boxing};
use std::sync::atomic::{Ordering, fence};

const IS_METHOD: i32 = 1 << 16;
const IS_CONSTRUCTOR: i32 = 1 << 17;
const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
const HIDDEN_MEMBER: i32 = 1 << 22;
/// The mode of `publicLookup`.
const UNCONDITIONAL: i32 = 0x20;
const KIND_SHIFT: u32 = 24;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "init" => native!(|t, member: Handle, target: Handle| init(t, member, target)?),
        "expand" => native!(|t, member: Handle| expand(t, member)?),
        "resolve" if !jdk().has_modules => {
            native!(|t, member: Handle, caller: Ref| resolve(t, member, caller, 0).map(|()| member)?)
        }
        "resolve" if jdk().has_anonymous_classes => {
            native!(|t, member: Handle, caller: Ref, speculative: bool| match resolve(t, member, caller, 0) {
                Ok(()) => Some(member),
                Err(throw) if speculative => {
                    t.discard(throw);
                    None
                }
                Err(throw) => return Err(throw),
            })
        }
        "resolve" => {
            native!(|t, member: Handle, caller: Ref, modes: i32, speculative: bool| match resolve(
                t, member, caller, modes
            ) {
                Ok(()) => Some(member),
                Err(throw) if speculative => {
                    t.discard(throw);
                    None
                }
                Err(throw) => return Err(throw),
            })
        }
        "objectFieldOffset" | "staticFieldOffset" => {
            native!(|t, member: Handle| {
                let offset = t.obj(member).get(&library::member_name::VM_INDEX);
                let flags = t.obj(member).get(&library::member_name::FLAGS);
                if (flags >> KIND_SHIFT & 15) as u8 == kind::PUT_STATIC
                    && let Some(class) = t.obj(member).get_ref(&library::member_name::HOLDER).map(Obj::mirrored)
                    && let Some(field) = class.fields.iter().find(|field| field.is_static() && field.offset.0 == offset)
                {
                    static_finals::expose(t, field);
                }
                i64::from(offset)
            })
        }
        "getMembers" => native!(|t, class: Handle, _: Ref, _: Ref, wanted: i32, _: Ref, skip: i32, results: Handle| {
            // The library only ever asks for all the methods of one class.
            let methods = t
                .mirrored(class)
                .methods
                .all()
                .iter()
                .filter(|method| wanted & IS_METHOD != 0 && !method.name().starts_with(b"<"));
            let methods: Vec<&Method> = methods.skip(skip as usize).collect();
            for (index, method) in methods.iter().take(t.obj(results).length()).enumerate() {
                describe_method(t, t.non_null(t.element(results, index))?, method, method.class, true)?;
            }
            methods.len() as i32
        }),
        "staticFieldBase" => native!(|t, member: Handle| t.field(member, &library::member_name::HOLDER)),
        "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => {
            native!(|t, site: Handle, target: Ref| retarget(t, site, target))
        }
        // Checks and clean-ups of state that this VM does not keep.
        "getConstant" | "getNamedCon" | "clearCallSiteContext" => native!(|_| ()),
        "getMemberVMInfo" => native!(|t, member: Handle| {
            let flags: i32 = t.obj(member).get(&library::member_name::FLAGS);
            let dispatches = matches!((flags >> KIND_SHIFT) as u8, kind::INVOKE_VIRTUAL | kind::INVOKE_INTERFACE);
            let index = if flags & IS_FIELD != 0 || dispatches {
                t.obj(member).get(&library::member_name::VM_INDEX) as i32
            } else {
                -1
            };
            let index = boxing::wrap(t, BasicType::Long, i64::from(index).into())?;
            let target =
                if flags & IS_FIELD != 0 { t.field(member, &library::member_name::HOLDER) } else { Some(member) };
            upcalls::array_of(t, &library::object::CLASS, [index, target])?
        }),
        _ => return None,
    })
}

fn retarget(t: &mut Thread, site: Handle, target: Ref) {
    let subjects = [Subject::CallSite(t.obj(site).hash_for_vm())];
    let set = |t: &Thread| t.set_field(site, &library::call_site::TARGET, target);
    let dependents = compiled::dependents();
    if installed::has_dependents(&dependents, &subjects) {
        drop(dependents);
        t.stop_the_world(|world| {
            set(world.current);
            installed::invalidate(world, &subjects);
        });
    } else {
        set(t);
        fence(Ordering::SeqCst);
    }
}

pub fn method_flags(method: &Method) -> i32 {
    let flag = |annotation: MethodFlags, flag: i32| if method.flags().contains(annotation) { flag } else { 0 };
    let varargs = if lookup::is_signature_polymorphic(method) { access::VARARGS } else { 0 };
    let hidden = if jdk().flags_hidden_members { flag(MethodFlags::HIDDEN, HIDDEN_MEMBER) } else { 0 };
    i32::from(method.access & !varargs)
        | if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD }
        | flag(MethodFlags::CALLER_SENSITIVE, CALLER_SENSITIVE)
        | hidden
}

pub fn new_resolved_method<'s>(t: &mut Thread<'s>, method: &Method) -> Result<Handle<'s>> {
    let object = upcalls::allocate(t, &library::resolved_method_name::CLASS)?;
    t.obj(object).set(&library::resolved_method_name::VM_TARGET, method.id());
    t.set_field(object, &library::resolved_method_name::VM_HOLDER, t.mirror(method.class));
    Ok(object)
}

pub fn resolved_method(object: Obj) -> Option<&'static Method> {
    let id: u32 = object.get(&library::resolved_method_name::VM_TARGET);
    // SAFETY: `new_resolved_method` stored the id, and the holder that keeps it valid.
    (id != 0).then(|| unsafe { Method::from_id(id) })
}

/// Makes `member` stand for `method`, reached through `named`, and with dispatch on the receiver if `dispatch`.
pub fn describe_method(
    t: &mut Thread,
    member: Handle,
    method: &'static Method,
    named: &'static Class,
    dispatch: bool,
) -> Result<()> {
    let (kind, holder) = match () {
        _ if method.is_static() => (kind::INVOKE_STATIC, method.class),
        _ if !dispatch || method.is_statically_bound() => (kind::INVOKE_SPECIAL, method.class),
        _ if !method.class.is_interface() => (kind::INVOKE_VIRTUAL, method.class),
        _ if named.is_interface() => (kind::INVOKE_INTERFACE, method.class),
        _ => (kind::INVOKE_VIRTUAL, named),
    };
    t.obj(member).set(&library::member_name::FLAGS, method_flags(method) | i32::from(kind) << KIND_SHIFT);
    t.obj(member).set(&library::member_name::VM_TARGET, method.id());
    t.set_field(member, &library::member_name::HOLDER, t.mirror(holder));
    Ok(())
}

fn describe_field(t: &Thread, member: Handle, field: &Field, is_setter: bool) {
    let kind = if field.is_static() { kind::GET_STATIC } else { kind::GET_FIELD } + if is_setter { 2 } else { 0 };
    let trusted = if jdk().flags_trusted_finals && field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
    t.obj(member).set(
        &library::member_name::FLAGS,
        i32::from(field.access) | IS_FIELD | trusted | i32::from(kind) << KIND_SHIFT,
    );
    t.obj(member).set(&library::member_name::VM_INDEX, field.offset.0);
    t.set_field(member, &library::member_name::HOLDER, t.mirror(field.class));
}

fn init(t: &mut Thread, member: Handle, target: Handle) -> Result<()> {
    if t.is_instance(target, &library::field::CLASS) {
        describe_field(t, member, reflection::field_of(t, target)?, false);
        return Ok(());
    }
    match reflection::method_of(t, target)? {
        // The library resolves these by type.
        method if lookup::is_signature_polymorphic(method) => Ok(()),
        method => describe_method(t, member, method, method.class, true),
    }
}

fn expand(t: &mut Thread, member: Handle) -> Result<()> {
    let Some(method) = member_names::target(t.obj(member)) else { return Ok(()) };
    if t.obj(member).get_ref(&library::member_name::NAME).is_none() {
        let name = strings::intern_mutf8(t, method.name())?;
        t.set_field(member, &library::member_name::NAME, name);
    }
    if t.obj(member).get_ref(&library::member_name::TYPE).is_none() {
        let ty = strings::from_mutf8(t, method.descriptor())?;
        t.set_field(member, &library::member_name::TYPE, ty);
    }
    Ok(())
}

fn resolve(t: &mut Thread, member: Handle, caller: Ref, modes: i32) -> Result<()> {
    let object = t.obj(member);
    if member_names::target(object).is_some() {
        return Ok(());
    }
    let parts = [&library::member_name::HOLDER, &library::member_name::NAME, &library::member_name::TYPE];
    let [Some(class), Some(name), Some(ty)] = parts.map(|offset| object.get_ref(offset)) else {
        return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "nothing to resolve"));
    };
    let descriptor = match ty.class() {
        class if class == known::classes().class => ty.mirrored().descriptor(),
        class if class == known::classes().string => strings::to_mutf8(ty),
        _ => method_types::descriptor_of(ty).ok_or_else(|| t.null_pointer())?,
    };
    let (named, name, flags) = (class.mirrored(), strings::to_mutf8(name), object.get(&library::member_name::FLAGS));
    let kind = (flags >> KIND_SHIFT) as u8 & 15;
    let caller = match caller.map(|caller| t.mirrored(caller)) {
        None => Caller::Trusted,
        Some(class) if modes & UNCONDITIONAL != 0 => Caller::Public(class),
        Some(class) => Caller::Class(class),
    };
    if flags & IS_FIELD != 0 {
        let field = handle_target::field(t, caller, named, &name, &descriptor)?;
        describe_field(t, member, field, matches!(kind, kind::PUT_FIELD | kind::PUT_STATIC));
        return Ok(());
    }
    let method = handle_target::method(t, caller, kind, named, &name, &descriptor)?;
    let needs_adapter = lookup::is_signature_polymorphic(method) && !lookup::is_linker(method);
    if needs_adapter || name == b"<clinit>" || method.is_constructor() != (flags & IS_CONSTRUCTOR != 0) {
        return Err(describe::no_such_method(t, named, &name, &descriptor));
    }
    describe_method(t, member, method, named, matches!(kind, kind::INVOKE_VIRTUAL | kind::INVOKE_INTERFACE))?;
    if lookup::is_signature_polymorphic(method) {
        let caller = spin::linker::caller_of(t, method, &descriptor)?;
        t.obj(member).set(&library::member_name::VM_TARGET, caller.id());
    }
    Ok(())
}
