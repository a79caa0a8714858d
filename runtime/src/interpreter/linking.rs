//! Resolves an instruction on its first execution, and swaps in a quicker opcode.

use super::handlers::Opcode;
use super::{encode, translate};
use crate::classes::derive::arrays;
use crate::classes::initialise::initialise;
use crate::classes::resolve::{self, foresee};
use crate::classfile::{BasicType, CpIndex, mutf8, opcode};
use crate::code::{InvokeKind, Pc};
use crate::invoke::{call_site, constant};
use crate::library::{Intrinsic, errors, jdk};
use crate::model::body::Dispatch;
use crate::model::{Body, Class, Field, Method, Owner, Regime, altered, known};
use crate::thread::{Result, Thread, World};
use std::sync::atomic::Ordering::{Relaxed, Release};

/// From this class-file version on, only an initialiser may write a final field (JVMS §6.5, `putfield`).
const FIRST_TO_CONFINE_FINAL_WRITES: u16 = 53;

/// Returns the opcode to run now. It is kept unless a class is still being initialised, so that other threads block.
pub fn link(t: &mut Thread, body: &'static Body, pc: Pc) -> Result<Opcode> {
    let (quick, needed) = resolve_site(t, body, pc)?;
    if let Some(class) = needed {
        initialise(t, class)?;
    }
    quicken(body, pc, (quick, needed));
    Ok(quick)
}

/// Links an instruction that has not run yet, if no program could tell. Returns whether it is linked. It reaches no
/// safepoint, and initialises nothing.
pub fn link_ahead(t: &mut Thread, body: &'static Body, pc: Pc) -> bool {
    use Opcode::*;
    let from = body.definition;
    let index = CpIndex(body.op(pc).c);
    let is_foreseen = match encode::opcode(body.op(pc)) {
        _ if body.is_linked(pc) => return true,
        LinkGetField | LinkPutField | LinkGetStatic | LinkPutStatic => foresee::field(t, from, index),
        LinkLdc => foresee::constant(t, from, index),
        LinkNew | LinkNewMultiArray | LinkCheckCast | LinkInstanceOf => foresee::class(t, from, index).is_some(),
        LinkNewArray => foresee::class(t, from, index).and_then(Class::existing_array_class).is_some(),
        LinkVirtual | LinkSpecial | LinkStatic | LinkInterface => foresee::method(t, from, body.call_site(pc).index),
        _ => false,
    };
    if !is_foreseen {
        return false;
    }
    let resolved = resolve_site(t, body, pc);
    let Some(site) = t.ok_or_discard(resolved) else { return false };
    quicken(body, pc, site);
    true
}

/// Linking leaves no trace of this, since only an error's text depends on it.
pub fn is_invokespecial(body: &Body, pc: Pc) -> bool {
    let code = body.method.member_in(body.definition).code(&body.definition.file.pool);
    code.is_some_and(|code| code.bytecode[usize::from(body.bci(pc).0)] == opcode::INVOKESPECIAL)
}

fn quicken(body: &Body, pc: Pc, (quick, needed): (Opcode, Option<&Class>)) {
    if needed.is_none_or(Class::is_initialised) {
        body.op(pc).opcode.store(quick as u16, Release);
    }
}

/// Gives the quicker opcode, and the class that must be initialised before it runs.
fn resolve_site(t: &mut Thread, body: &'static Body, pc: Pc) -> Result<(Opcode, Option<&'static Class>)> {
    use Opcode::*;
    let op = body.op(pc);
    let from = body.definition;
    let index = CpIndex(op.c);
    let with_class = |opcode: Opcode, class: &Class| {
        op.low.store(class.id(), Relaxed);
        opcode
    };
    let mut needed: Option<&'static Class> = None;
    let quick = match encode::opcode(op) {
        unlinked @ (LinkGetField | LinkPutField | LinkGetStatic | LinkPutStatic) => {
            let field = resolve::field(t, from, index)?;
            check_field(t, body, index, field, unlinked)?;
            op.low.store(field.offset.0, Relaxed);
            if field.is_static() {
                op.high.store(field.class.mirror.address() as u32, Relaxed);
                needed = Some(field.class);
            }
            field_opcode(field, unlinked)
        }
        LinkLdc if constant::type_of(body.definition.file.pool.get(index)) == BasicType::Reference => {
            op.low.store(constant::resolve_object(t, from, index)?.address() as u32, Relaxed);
            LoadRoot
        }
        LinkLdc => {
            let bits = constant::resolve(t, from, index)?.bits(t);
            op.low.store(bits as u32, Relaxed);
            op.high.store((bits >> 32) as u32, Relaxed);
            Const
        }
        LinkNew => {
            let class = resolve::class(t, from, index)?;
            if class.is_abstract() {
                return Err(t.throw(&errors::INSTANTIATION_ERROR, class.to_string()));
            }
            if class == known::classes().class {
                return Err(t.throw(&errors::ILLEGAL_ACCESS_ERROR, class.to_string()));
            }
            needed = Some(class);
            with_class(New, class)
        }
        LinkNewArray => {
            let component = resolve::class(t, from, index)?;
            with_class(NewArray, arrays::array_of(t, component)?)
        }
        LinkNewMultiArray => with_class(NewMultiArray, resolve::class(t, from, index)?),
        LinkCheckCast => with_class(CheckCast, resolve::class(t, from, index)?),
        LinkInstanceOf => with_class(InstanceOf, resolve::class(t, from, index)?),
        unlinked @ (LinkVirtual | LinkSpecial | LinkStatic | LinkInterface | LinkDynamic) => {
            let kind = match unlinked {
                LinkVirtual => InvokeKind::Virtual,
                LinkSpecial => InvokeKind::Special,
                LinkStatic => InvokeKind::Static,
                LinkInterface => InvokeKind::Interface,
                _ => InvokeKind::Dynamic,
            };
            let linkage = call_site::link(t, body, pc, kind)?;
            needed = (linkage.dispatch == Dispatch::Static).then_some(linkage.method.class);
            match linkage.dispatch {
                Dispatch::Static if is_stock(linkage.method, Intrinsic::MathSqrt) => InvokeSqrt,
                Dispatch::Static => InvokeStatic,
                Dispatch::Direct if linkage.interface.is_some() => InvokeSlowly,
                Dispatch::Direct if is_stock(linkage.method, Intrinsic::ObjectConstructor) => {
                    translate::prepare(t, linkage.method)?;
                    InvokeObjectConstructor
                }
                Dispatch::Direct => InvokeDirect,
                Dispatch::Virtual => InvokeVirtual,
                Dispatch::Interface => InvokeInterface,
                Dispatch::Adapter => InvokeAdapter,
                Dispatch::InvokeBasic => InvokeBasic,
                Dispatch::LinkToStatic | Dispatch::LinkToSpecial => InvokeLinkTo,
                _ => InvokeSlowly,
            }
        }
        // Another thread got here first.
        quick => return Ok((quick, None)),
    };
    body.set_linked(pc);
    Ok((quick, needed))
}

/// Whether it is this library method, with the code that a shortcut stands for.
fn is_stock(method: &Method, intrinsic: Intrinsic) -> bool {
    method.intrinsic == Some(intrinsic) && !altered::contains(method) && !Regime::DEBUGGING.holds()
}

/// Makes real calls of the sites that take a shortcut past a method which an agent has changed.
pub fn drop_altered_shortcuts(_: &World) {
    for body in Owner::all_classes().into_iter().flat_map(Class::bodies) {
        for op in body.parts.ops() {
            let call = match encode::opcode(op) {
                Opcode::InvokeSqrt => Opcode::InvokeStatic,
                Opcode::InvokeObjectConstructor => Opcode::InvokeDirect,
                _ => continue,
            };
            if body.call_site(body.pc_of(op)).linkage().is_some_and(|linkage| altered::contains(linkage.method)) {
                op.opcode.store(call as u16, Release);
            }
        }
    }
}

fn check_field(t: &Thread, body: &Body, index: CpIndex, field: &Field, opcode: Opcode) -> Result<()> {
    // Messages give the class that the reference names.
    let name = || {
        let named = body.definition.file.pool.member(index).and_then(|it| body.definition.resolved.class(it.class));
        format!("{}.{}", named.unwrap_or(field.class), mutf8::to_string(field.name))
    };
    let is_static = matches!(opcode, Opcode::LinkGetStatic | Opcode::LinkPutStatic);
    let kind = if is_static { "static" } else { "non-static" };
    if field.is_static() != is_static {
        return Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Expected {kind} field {}", name())));
    }
    if !field.is_final() || !matches!(opcode, Opcode::LinkPutField | Opcode::LinkPutStatic) {
        return Ok(());
    }
    let from = body.method.class;
    let initialiser = if is_static { "<clinit>" } else { "<init>" };
    let culprit = if field.class != from {
        format!("class ({from}) than the field's declaring class")
    } else if body.definition.file.major >= FIRST_TO_CONFINE_FINAL_WRITES
        && body.method.name() != initialiser.as_bytes()
    {
        format!("method ({}) than the initializer method {initialiser} ", mutf8::to_string(body.method.name()))
    } else {
        return Ok(());
    };
    if jdk().has_terse_errors {
        return Err(t.throw_bare(&errors::ILLEGAL_ACCESS_ERROR));
    }
    Err(t.throw(
        &errors::ILLEGAL_ACCESS_ERROR,
        format!("Update to {kind} final field {} attempted from a different {culprit}", name()),
    ))
}

fn field_opcode(field: &Field, unlinked: Opcode) -> Opcode {
    use {BasicType::*, Opcode::*};
    match (unlinked, Some(field.ty).filter(|_| !field.is_volatile())) {
        (LinkGetField, None) => GetVolatile,
        (LinkGetField, Some(Boolean | Byte)) => GetByte,
        (LinkGetField, Some(Char)) => GetChar,
        (LinkGetField, Some(Short)) => GetShort,
        (LinkGetField, Some(Int | Float)) => Get32,
        (LinkGetField, Some(Long | Double)) => Get64,
        (LinkGetField, _) => GetReference,
        (LinkPutField, None) => PutVolatile,
        (LinkPutField, Some(Int | Float)) => Put32,
        (LinkPutField, Some(Long | Double)) => Put64,
        (LinkPutField, Some(Reference)) => PutReference,
        (LinkPutField, _) => PutAny,
        (LinkGetStatic, Some(Boolean | Byte)) => GetStaticByte,
        (LinkGetStatic, Some(Int | Float)) => GetStatic32,
        (LinkGetStatic, Some(Long | Double)) => GetStatic64,
        (LinkGetStatic, Some(Reference)) => GetStaticReference,
        (LinkGetStatic, _) => GetStaticAny,
        (_, None) => PutStaticVolatile,
        (_, Some(Int | Float)) => PutStatic32,
        (_, Some(Long | Double)) => PutStatic64,
        _ => PutStaticAny,
    }
}
