//! Linking an invoke instruction: resolution, the checks of JVMS §6.5, and the way to dispatch.

use super::method_handles::{self, NATIVES, kind};
use super::resolve::{self, INCOMPATIBLE};
use super::{constant, initialise, library, select};
use crate::classfile::{Constant, CpIndex};
use crate::code::{InvokeKind, Pc};
use crate::heap::{self, strings};
use crate::model::body::{Dispatch, Linkage};
use crate::model::{Body, Class, Definition, Method, known};
use crate::thread::{Handle, Result, Thread, Value};

/// The first linkage of the site stays, and so does the first failure of an `invokedynamic`.
pub fn link(t: &mut Thread, body: &'static Body, pc: Pc, kind: InvokeKind) -> Result<Linkage> {
    let (site, from) = (body.call_site(pc), body.definition);
    let failure = || body.failures.lock().iter().find(|(failed, _)| *failed == pc).map(|(_, failure)| *failure);
    if site.linkage().is_none() && failure().is_none() {
        let attempt = match kind {
            InvokeKind::Dynamic => link_dynamic(t, from, site.index).map_err(|throw| {
                let throw = constant::bootstrap_failed(t, throw);
                // JDK 8 runs the bootstrap method again.
                if known::jdk() == 8 { (throw, None) } else { resolve::as_failure(t, from.class, throw) }
            }),
            _ => link_member(t, from, site.index, kind).map_err(|throw| (throw, None)),
        };
        let mut failures = body.failures.lock();
        let first = site.linkage().is_none() && failures.iter().all(|(failed, _)| *failed != pc);
        match attempt {
            Ok(linkage) if first => {
                site.link(linkage);
                body.set_linked(pc);
            }
            Ok(_) => {}
            Err((throw, failure)) if first || failure.is_none() => {
                failures.extend(failure.map(|failure| (pc, failure)));
                return Err(throw);
            }
            Err((throw, _)) => t.discard(throw),
        }
    }
    site.linkage().ok_or_else(|| resolve::repeat(t, failure().expect("the site has an outcome"), from, site.index))
}

fn link_member(t: &mut Thread, from: &'static Definition, index: CpIndex, kind: InvokeKind) -> Result<Linkage> {
    let (named, method) = resolve::method(t, from, index, kind)?;
    resolve::check_static(t, named, method, kind)?;
    let linkage = |dispatch, method, interface| Ok(Linkage { dispatch, method, interface, appendix: None });
    if method_handles::is_signature_polymorphic(method) {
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
        InvokeKind::Interface if method.is_private() && known::jdk() == 8 => {
            let rule = "private interface method requires invokespecial, not invokeinterface";
            Err(t.throw(INCOMPATIBLE, format!("{rule}: method {method:#}")))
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
    let (ty, name) =
        (method_handles::method_type(t, Some(from.class), member.descriptor)?, strings::intern_mutf8(t, member.name)?);
    let (caller, holder) = (t.mirror(from.class), t.mirror(method.class));
    let arguments = vec![caller.into(), i32::from(kind::INVOKE_VIRTUAL).into(), holder.into(), name.into(), ty.into()];
    adapter(
        t,
        from.class,
        "linkMethod",
        arguments,
        "Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;",
    )
}

fn link_dynamic(t: &mut Thread, from: &'static Definition, index: CpIndex) -> Result<Linkage> {
    let Constant::InvokeDynamic(dynamic) = from.file.pool.get(index) else {
        return Err(resolve::wrong_entry(t, from, index));
    };
    if let Some(linkage) = super::spin::link(t, from, dynamic).map_err(|throw| t.discard(throw)).ok().flatten() {
        return Ok(linkage);
    }
    let (arguments, parameters) = constant::bootstrap_arguments(t, from, index, dynamic)?;
    adapter(t, from.class, "linkCallSite", arguments, &parameters)
}

fn adapter(t: &mut Thread, from: &Class, linker: &str, mut arguments: Vec<Value>, parameters: &str) -> Result<Linkage> {
    heap::ensure_roots(t)?;
    let appendix: Handle = heap::new_array(t, known::classes().object_array, 1)?;
    arguments.push(appendix.into());
    let descriptor = format!("({parameters}[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
    let member = library::call_static(t, NATIVES, linker, &descriptor, &arguments)?.reference();
    let method = t.get(member).and_then(method_handles::target).ok_or_else(|| t.null_pointer())?;
    if !method.class.owner.permanent {
        from.owner.root(t.root(method.class.mirror));
    }
    initialise(t, method.class)?;
    let appendix = t.obj(appendix).element(0).map(|appendix| from.owner.root(Some(appendix)));
    Ok(Linkage { dispatch: Dispatch::Adapter, method, interface: None, appendix })
}
