//! `MethodHandleNatives`: resolving member names, and changing the targets of call sites.

use super::binding::{Native, native};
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
use crate::thread::{Handle, Ref, Result, Thread};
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
/// For the JDKs that pass no modes of lookup.
const NO_MODES: i32 = 0;
/// What the library's self-check expects of a method that is called without dispatch.
const NO_INDEX: i32 = -1;
const KIND_SHIFT: u32 = 24;
const KIND_MASK: u8 = 0xf;

pub static NATIVES: &[Native] = &[
    native!(method_handle_natives::INIT, |t, member: Handle, target: Handle| init(t, member, target)?),
    native!(method_handle_natives::EXPAND, |t, member: Handle| expand(t, member)?),
    native!(
        method_handle_natives::OBJECT_FIELD_OFFSET | method_handle_natives::STATIC_FIELD_OFFSET,
        |t, member: Handle| {
            let offset = t.obj(member).get(&library::member_name::VM_INDEX);
            let flags = t.obj(member).get(&library::member_name::FLAGS);
            if kind_in(flags) == kind::PUT_STATIC
                && let Some(class) = t.obj(member).get_ref(&library::member_name::HOLDER).map(Obj::mirrored)
                && let Some(field) = class.fields.iter().find(|field| field.is_static() && field.offset.0 == offset)
            {
                static_finals::expose(t, field);
            }
            i64::from(offset)
        }
    ),
    native! {
        method_handle_natives::GET_MEMBERS,
        |t, class: Handle, _: Ref, _: Ref, wanted: i32, _: Ref, skip: i32, results: Handle| {
            // The library only ever asks for all the methods of one class.
            let methods = t
                .mirrored(class)
                .methods
                .all()
                .iter()
                .filter(|method| wanted & IS_METHOD != 0 && !method.name().starts_with(b"<"));
            let methods: Vec<&Method> = methods.skip(skip as usize).collect();
            for (index, method) in methods.iter().take(t.obj(results).length()).enumerate() {
                describe_method(t, t.non_null(t.element(results, index))?, method, method.class, Dispatch::OnReceiver)?;
            }
            methods.len() as i32
        }
    },
    native!(method_handle_natives::STATIC_FIELD_BASE, |t, member: Handle| {
        t.field(member, &library::member_name::HOLDER)
    }),
    native!(
        method_handle_natives::SET_CALL_SITE_TARGET_NORMAL | method_handle_natives::SET_CALL_SITE_TARGET_VOLATILE,
        |t, site: Handle, target: Ref| retarget(t, site, target)
    ),
    // Checks and clean-ups of state that this VM does not keep.
    native!(
        method_handle_natives::GET_CONSTANT
            | method_handle_natives::GET_NAMED_CON
            | method_handle_natives::CLEAR_CALL_SITE_CONTEXT,
        |_| ()
    ),
    native!(method_handle_natives::GET_MEMBER_VM_INFO, |t, member: Handle| {
        let flags: i32 = t.obj(member).get(&library::member_name::FLAGS);
        let dispatches = matches!(kind_in(flags), kind::INVOKE_VIRTUAL | kind::INVOKE_INTERFACE);
        let index = if flags & IS_FIELD != 0 || dispatches {
            t.obj(member).get(&library::member_name::VM_INDEX) as i32
        } else {
            NO_INDEX
        };
        let index = boxing::wrap(t, BasicType::Long, i64::from(index).into())?;
        let target = if flags & IS_FIELD != 0 { t.field(member, &library::member_name::HOLDER) } else { Some(member) };
        upcalls::array_of(t, &library::object::CLASS, [index, target])?
    }),
    native!(method_handle_natives::RESOLVE_OR_THROW, |t, member: Handle, caller: Ref| {
        resolve(t, member, caller, NO_MODES)?;
        member
    }),
    native!(method_handle_natives::RESOLVE_WITHOUT_MODES, |t, member: Handle, caller: Ref, is_speculative: bool| {
        try_resolve(t, member, caller, NO_MODES, OnFailure::of(is_speculative))?
    }),
    native!(method_handle_natives::RESOLVE, |t, member: Handle, caller: Ref, modes: i32, is_speculative: bool| {
        try_resolve(t, member, caller, modes, OnFailure::of(is_speculative))?
    }),
];

/// The kind of reference (JVMS §5.4.3.5) in a member name's flags.
fn kind_in(flags: i32) -> u8 {
    (flags >> KIND_SHIFT) as u8 & KIND_MASK
}

fn retarget(t: &mut Thread, site: Handle, target: Ref) {
    let hash = t.obj(site).hash_for_vm();
    let subjects = [Subject::CallSite(hash)];
    let set = |t: &Thread| t.set_field(site, &library::call_site::TARGET, target);
    let dependents = compiled::dependents();
    if installed::has_dependents(&dependents, &subjects) {
        drop(dependents);
        installed::relinking::note(hash);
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
    // SAFETY: the object refers to the mirror that keeps the method loaded.
    unsafe { t.obj(object).set_trusted(&library::resolved_method_name::VM_TARGET, method.id()) };
    t.set_field(object, &library::resolved_method_name::VM_HOLDER, t.mirror(method.class));
    Ok(object)
}

pub fn resolved_method(object: Obj) -> Option<&'static Method> {
    let id: u32 = object.get_trusted(&library::resolved_method_name::VM_TARGET);
    // SAFETY: `new_resolved_method` stored the id, and the holder that keeps it valid.
    (id != 0).then(|| unsafe { Method::from_id(id) })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dispatch {
    None,
    OnReceiver,
}

/// Makes `member` stand for `method`, reached through `named`.
pub fn describe_method(
    t: &mut Thread,
    member: Handle,
    method: &'static Method,
    named: &'static Class,
    dispatch: Dispatch,
) -> Result<()> {
    let (kind, holder) = match () {
        _ if method.is_static() => (kind::INVOKE_STATIC, method.class),
        _ if dispatch == Dispatch::None || method.is_statically_bound() => (kind::INVOKE_SPECIAL, method.class),
        _ if !method.class.is_interface() => (kind::INVOKE_VIRTUAL, method.class),
        _ if named.is_interface() => (kind::INVOKE_INTERFACE, method.class),
        _ => (kind::INVOKE_VIRTUAL, named),
    };
    t.obj(member).set(&library::member_name::FLAGS, method_flags(method) | i32::from(kind) << KIND_SHIFT);
    // SAFETY: the object refers to the mirror that keeps the method loaded.
    unsafe { t.obj(member).set_trusted(&library::member_name::VM_TARGET, method.id()) };
    t.set_field(member, &library::member_name::HOLDER, t.mirror(holder));
    Ok(())
}

enum FieldAccess {
    Get,
    Put,
}

fn describe_field(t: &Thread, member: Handle, field: &Field, access: FieldAccess) {
    let kind = match access {
        FieldAccess::Get if field.is_static() => kind::GET_STATIC,
        FieldAccess::Get => kind::GET_FIELD,
        FieldAccess::Put if field.is_static() => kind::PUT_STATIC,
        FieldAccess::Put => kind::PUT_FIELD,
    };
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
        describe_field(t, member, reflection::field_of(t, target)?, FieldAccess::Get);
        return Ok(());
    }
    match reflection::method_of(t, target)? {
        // The library resolves these by type.
        method if lookup::is_signature_polymorphic(method) => Ok(()),
        method => describe_method(t, member, method, method.class, Dispatch::OnReceiver),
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnFailure {
    Throw,
    GiveNull,
}

impl OnFailure {
    fn of(is_speculative: bool) -> OnFailure {
        if is_speculative { OnFailure::GiveNull } else { OnFailure::Throw }
    }
}

fn try_resolve<'m>(
    t: &mut Thread,
    member: Handle<'m>,
    caller: Ref,
    modes: i32,
    on_failure: OnFailure,
) -> Result<Ref<'m>> {
    match resolve(t, member, caller, modes) {
        Ok(()) => Ok(Some(member)),
        Err(throw) if on_failure == OnFailure::Throw => Err(throw),
        Err(throw) => {
            t.discard(throw);
            Ok(None)
        }
    }
}

fn resolve(t: &mut Thread, member: Handle, caller: Ref, modes: i32) -> Result<()> {
    let object = t.obj(member);
    if member_names::target(object).is_some() {
        return Ok(());
    }
    let parts = [&library::member_name::HOLDER, &library::member_name::NAME, &library::member_name::TYPE];
    let [Some(class), Some(name), Some(ty)] = parts.map(|field| object.get_ref(field)) else {
        return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "nothing to resolve"));
    };
    let descriptor = match ty.class() {
        class if class == known::classes().class => ty.mirrored().descriptor(),
        class if class == known::classes().string => strings::to_mutf8(ty),
        _ => method_types::descriptor_of(ty).ok_or_else(|| t.null_pointer())?,
    };
    let named = class.mirrored();
    let name = strings::to_mutf8(name);
    let flags = object.get(&library::member_name::FLAGS);
    let kind = kind_in(flags);
    let caller = match caller.map(|caller| t.mirrored(caller)) {
        None => Caller::Trusted,
        Some(class) if modes & UNCONDITIONAL != 0 => Caller::Public(class),
        Some(class) => Caller::Class(class),
    };
    if flags & IS_FIELD != 0 {
        let field = handle_target::field(t, caller, named, &name, &descriptor)?;
        let access =
            if matches!(kind, kind::PUT_FIELD | kind::PUT_STATIC) { FieldAccess::Put } else { FieldAccess::Get };
        describe_field(t, member, field, access);
        return Ok(());
    }
    let method = handle_target::method(t, caller, kind, named, &name, &descriptor)?;
    let needs_adapter = lookup::is_signature_polymorphic(method) && !lookup::is_linker(method);
    if needs_adapter || name == b"<clinit>" || method.is_constructor() != (flags & IS_CONSTRUCTOR != 0) {
        return Err(describe::no_such_method(t, named, &name, &descriptor));
    }
    let dispatch = match kind {
        kind::INVOKE_VIRTUAL | kind::INVOKE_INTERFACE => Dispatch::OnReceiver,
        _ => Dispatch::None,
    };
    describe_method(t, member, method, named, dispatch)?;
    if lookup::is_signature_polymorphic(method) {
        let caller = spin::linker::caller_of(t, method, &descriptor)?;
        // SAFETY: the object refers to the mirror that keeps the method loaded.
        unsafe { t.obj(member).set_trusted(&library::member_name::VM_TARGET, caller.id()) };
    }
    Ok(())
}
