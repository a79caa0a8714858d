//! `java.security.AccessController`, on the JDKs that have a security manager.

use super::binding::native;
use crate::classfile::descriptor;
use crate::library::{self, errors};
use crate::model::{Class, Method};
use crate::thread::frames::PhysicalFrame;
use crate::thread::{Arguments, Handle, NativeFn, Ref, Result, Thread};
use crate::upcalls;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "doPrivileged" => do_privileged,
        "getStackAccessControlContext" => native!(|t| stack_context(t)?),
        "getInheritedAccessControlContext" => native!(|t| {
            t.nullable(
                t.mounted().and_then(|thread| thread.get_ref(&library::thread::INHERITED_ACCESS_CONTROL_CONTEXT)),
            )
        }),
        "getProtectionDomain" => native!(|t, class: Handle| domain(t, t.mirrored(class))),
        "ensureMaterializedForStackWalk" => native!(|_| ()),
        _ => return None,
    })
}

fn domain<'s>(t: &Thread<'s>, class: &Class) -> Ref<'s> {
    t.field(t.mirror(class), &library::class::PROTECTION_DOMAIN)
}

/// Up to JDK 11.
fn do_privileged(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let action = t.non_null(arguments.get(0))?;
    let first = descriptor::parameters(method.descriptor()).next().and_then(descriptor::class_name);
    let is_unchecked = first.is_some_and(|name| library::privileged_action::CLASS.has_name(name));
    let run = if is_unchecked { &library::privileged_action::RUN } else { &library::privileged_exception_action::RUN };
    let exception = match upcalls::call_virtual(t, action, run, &[]) {
        Ok(result) => return Ok(result.bits(t)),
        Err(throw) => t.catch(throw),
    };
    if !t.is_instance(exception, &errors::EXCEPTION) || t.is_instance(exception, &errors::RUNTIME_EXCEPTION) {
        return Err(t.rethrow(exception));
    }
    let wrapper = upcalls::construct(t, &library::privileged_action_exception::CONSTRUCTOR, &[exception.into()])?;
    Err(t.rethrow(wrapper))
}

/// Where the search for domains ends: the class that asked for privilege, if the frame names it, and its context.
fn privilege<'s>(t: &Thread<'s>, frame: &PhysicalFrame) -> Option<(Option<&'static Class>, Ref<'s>)> {
    let is_controller = |class: &Class| class.is(&library::access_controller::CLASS);
    // SAFETY: these arguments are references, and live: the library passes them on after the action has run.
    let argument = |slots: *mut u64, index: usize| unsafe { t.local_from_bits(*slots.add(index)) };
    match *frame {
        PhysicalFrame::Native { method, arguments }
            if is_controller(method.class) && method.name() == b"doPrivileged" =>
        {
            Some((None, (method.argument_count == 2).then(|| argument(arguments, 1)).flatten()))
        }
        PhysicalFrame::Interpreted { body, registers } if body.method.stays_interpreted() => {
            Some((argument(registers, 2).map(|caller| t.mirrored(caller)), argument(registers, 1)))
        }
        _ => None,
    }
}

fn stack_context<'s>(t: &mut Thread<'s>) -> Result<Ref<'s>> {
    let found = t.stack().physical_frames().find_map(|frame| privilege(t, &frame));
    let is_boundary =
        |method: &Method| method.stays_interpreted() || method.is_native() && method.name() == b"doPrivileged";
    let mut frames = t.frames();
    let mut classes: Vec<&Class> =
        frames.by_ref().take_while(|frame| !is_boundary(frame.method)).map(|frame| frame.method.class).collect();
    let in_reflection = |class: &&Class| {
        class.flags.accessor || class.loader.is_bootstrap() && class.name.windows(9).any(|part| part == b"/reflect/")
    };
    classes.extend(found.and_then(|(caller, _)| {
        caller.or_else(|| frames.map(|frame| frame.method.class).find(|class| !in_reflection(class)))
    }));
    let mut domains: Vec<Handle> = Vec::new();
    for domain in classes.into_iter().filter_map(|class| domain(t, class)) {
        if domains.iter().all(|&known| t.obj(known) != t.obj(domain)) {
            domains.push(domain);
        }
    }
    if domains.is_empty() && found.is_some_and(|(_, context)| context.is_none()) {
        return Ok(None);
    }
    let domains = if domains.is_empty() {
        None
    } else {
        Some(upcalls::array_of(t, &library::protection_domain::CLASS, domains)?)
    };
    let context = upcalls::allocate(t, &library::access_control_context::CLASS)?;
    t.set_field(context, &library::access_control_context::CONTEXT, domains);
    t.set_field(context, &library::access_control_context::PRIVILEGED_CONTEXT, found.and_then(|(_, context)| context));
    t.obj(context).set(&library::access_control_context::IS_PRIVILEGED, found.is_some());
    t.obj(context).set(&library::access_control_context::IS_AUTHORIZED, true);
    Ok(Some(context))
}
