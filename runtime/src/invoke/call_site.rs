//! Linking an invoke instruction: resolution, the checks of JVMS §6.5, and the way to dispatch.

use super::member_names::{self, kind};
use super::{constant, method_types, spin};
use crate::classes::initialise::initialise;
use crate::classes::{resolve, select};
use crate::classfile::{Constant, CpIndex};
use crate::code::{InvokeKind, Pc};
use crate::heap::{self, strings};
use crate::library::{KnownMethod, errors, jdk, method_handle_natives};
use crate::model::body::{Dispatch, Linkage};
use crate::model::{Body, Class, Definition, LinkFailure, Method, known, lookup};
use crate::thread::{Handle, Result, Thread, Value};
use crate::upcalls;

/// The first linkage of the site stays, and so does the first failure of an `invokedynamic`.
pub fn link(t: &mut Thread, body: &'static Body, pc: Pc, kind: InvokeKind) -> Result<Linkage> {
    let site = body.call_site(pc);
    if site.linkage().is_none() && body.failure(pc).is_none() {
        if kind == InvokeKind::Dynamic {
            settle_dynamic(t, body, pc)?;
        } else {
            let linkage = link_member(t, body.definition, site.index, kind)?;
            settle(body, pc, Ok(linkage));
        }
    }
    let repeat = || resolve::repeat(t, body.failure(pc).expect("the site has an outcome"), body.definition, site.index);
    site.linkage().ok_or_else(repeat)
}

/// Gives the site this outcome, unless it has one.
fn settle(body: &Body, pc: Pc, outcome: std::result::Result<Linkage, LinkFailure>) -> Settlement {
    let site = body.call_site(pc);
    let _linking = body.linking.lock();
    if site.linkage().is_some() || body.failure(pc).is_some() {
        return Settlement::TooLate;
    }
    match outcome {
        Ok(linkage) => {
            site.link(linkage);
            body.set_linked(pc);
        }
        Err(failure) => body.failures.lock().push((pc, failure)),
    }
    Settlement::First
}

enum Settlement {
    First,
    TooLate,
}

fn settle_dynamic(t: &mut Thread, body: &'static Body, pc: Pc) -> Result<()> {
    let throw = match link_dynamic(t, body.definition, body.call_site(pc).index) {
        Ok(linkage) => {
            settle(body, pc, Ok(linkage));
            return Ok(());
        }
        Err(throw) => constant::bootstrap_failed(t, throw),
    };
    if !jdk().remembers_call_site_errors {
        return Err(throw);
    }
    let (throw, failure) = resolve::as_failure(t, body.definition.class, throw);
    let Some(failure) = failure else { return Err(throw) };
    match settle(body, pc, Err(failure)) {
        Settlement::First => Err(throw),
        Settlement::TooLate => {
            t.discard(throw);
            Ok(())
        }
    }
}

fn link_member(t: &mut Thread, from: &'static Definition, index: CpIndex, kind: InvokeKind) -> Result<Linkage> {
    let (named, method) = resolve::method(t, from, index, kind)?;
    resolve::check_static(t, named, method, kind)?;
    let linkage = |dispatch, method, interface| Ok(Linkage { dispatch, method, interface, appendix: None });
    if lookup::is_signature_polymorphic(method) {
        return match method.name() {
            b"invokeBasic" => linkage(Dispatch::InvokeBasic, method, None),
            b"linkToStatic" => linkage(Dispatch::LinkToStatic, method, None),
            b"linkToSpecial" => linkage(Dispatch::LinkToSpecial, method, None),
            b"linkToVirtual" => linkage(Dispatch::LinkToVirtual, method, None),
            b"linkToInterface" => linkage(Dispatch::LinkToInterface, method, None),
            b"linkToNative" => linkage(Dispatch::LinkToNative, method, None),
            _ => link_polymorphic(t, from, index, method),
        };
    }
    match kind {
        InvokeKind::Static => linkage(Dispatch::Static, method, None),
        InvokeKind::Special => {
            resolve::check_special_interface(t, from.class, named, method)?;
            let checked = (from.class.is_interface() && !method.is_constructor()).then_some(from.class);
            linkage(Dispatch::Direct, select::select_special(t, from.class, named, method)?, checked)
        }
        InvokeKind::Interface if method.is_private() && !jdk().has_nests => {
            let rule = "private interface method requires invokespecial, not invokeinterface";
            Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("{rule}: method {method:#}")))
        }
        _ => {
            let checked = (kind == InvokeKind::Interface).then_some(named);
            if method.is_statically_bound() && !method.is_abstract() {
                linkage(Dispatch::Direct, method, checked)
            } else if method.class.is_interface() {
                linkage(Dispatch::Interface, method, checked.filter(|&named| named != method.class))
            } else {
                linkage(Dispatch::Virtual, method, checked)
            }
        }
    }
}

/// `invokeExact`, `invoke`, and the access modes of a `VarHandle`.
fn link_polymorphic(t: &mut Thread, from: &'static Definition, index: CpIndex, method: &Method) -> Result<Linkage> {
    let member = resolve::member_ref(t, from, index)?;
    let ty = method_types::resolve(t, from.class, member.descriptor)?;
    let name = strings::intern_mutf8(t, member.name)?;
    let [caller, holder] = [from.class, method.class].map(|class| t.mirror(class));
    let arguments = [caller.into(), i32::from(kind::INVOKE_VIRTUAL).into(), holder.into(), name.into(), ty.into()];
    adapter(t, from.class, &method_handle_natives::LINK_METHOD, &arguments)
}

fn link_dynamic(t: &mut Thread, from: &'static Definition, index: CpIndex) -> Result<Linkage> {
    let Constant::InvokeDynamic(dynamic) = from.file.pool.get(index) else {
        return Err(resolve::wrong_entry(t, from, index));
    };
    let spun = spin::link(t, from, dynamic);
    if let Some(linkage) = t.ok_or_discard(spun).flatten() {
        return Ok(linkage);
    }
    let arguments = constant::bootstrap_arguments(t, from, index, dynamic)?;
    adapter(t, from.class, &method_handle_natives::LINK_CALL_SITE, &arguments)
}

/// `linker` takes one more argument, an array for the appendix.
fn adapter(t: &mut Thread, from: &Class, linker: &KnownMethod, arguments: &[Value]) -> Result<Linkage> {
    heap::ensure_roots(t)?;
    let appendix: Handle = heap::new_array(t, known::classes().object_array, 1)?;
    let member = upcalls::call_static(t, linker, &[arguments, &[appendix.into()]].concat())?.reference();
    let method = t.get(member).and_then(member_names::target).ok_or_else(|| t.null_pointer())?;
    if !method.class.owner.permanent {
        from.owner.root(t.root(method.class.mirror));
    }
    initialise(t, method.class)?;
    let appendix = t.obj(appendix).element(0).map(|appendix| from.owner.root(Some(appendix)));
    Ok(Linkage { dispatch: Dispatch::Adapter, method, interface: None, appendix })
}
