//! `java.security.AccessController`, on the JDKs that have a security manager.

use super::binding::{Native, is_one_of, native};
use crate::library::{
    self, KnownMethod, KnownNative, access_controller, errors, privileged_action, privileged_exception_action,
};
use crate::model::{Class, Method};
use crate::thread::frames::PhysicalFrame;
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::upcalls;

/// Up to JDK 11, these frames mark privilege. Those of the second pair have a context after the action.
static WITHOUT_CONTEXT: [&KnownNative; 2] =
    [&access_controller::DO_PRIVILEGED, &access_controller::DO_PRIVILEGED_CHECKED];
static IN_CONTEXT: [&KnownNative; 2] =
    [&access_controller::DO_PRIVILEGED_IN_CONTEXT, &access_controller::DO_PRIVILEGED_CHECKED_IN_CONTEXT];

/// Where the arguments that matter lie, in those and in `executePrivileged`.
const CONTEXT_ARGUMENT: usize = 1;
const CALLER_ARGUMENT: usize = 2;

pub static NATIVES: &[Native] = &[
    native!(access_controller::DO_PRIVILEGED | access_controller::DO_PRIVILEGED_IN_CONTEXT, |t, action: Handle| {
        do_privileged(t, action, &privileged_action::RUN)?
    }),
    native!(
        access_controller::DO_PRIVILEGED_CHECKED | access_controller::DO_PRIVILEGED_CHECKED_IN_CONTEXT,
        |t, action: Handle| { do_privileged(t, action, &privileged_exception_action::RUN)? }
    ),
    native!(access_controller::GET_STACK_ACCESS_CONTROL_CONTEXT, |t| stack_context(t)?),
    native!(access_controller::GET_INHERITED_ACCESS_CONTROL_CONTEXT, |t| {
        t.nullable(t.mounted().and_then(|thread| thread.get_ref(&library::thread::INHERITED_ACCESS_CONTROL_CONTEXT)))
    }),
    native!(access_controller::GET_PROTECTION_DOMAIN, |t, class: Handle| domain(t, t.mirrored(class))),
    native!(access_controller::ENSURE_MATERIALIZED_FOR_STACK_WALK, |_| ()),
];

fn domain<'s>(t: &Thread<'s>, class: &Class) -> Ref<'s> {
    t.field(t.mirror(class), &library::class::PROTECTION_DOMAIN)
}

fn do_privileged<'s>(t: &mut Thread<'s>, action: Handle, run: &KnownMethod) -> Result<Value<'s>> {
    let exception = match upcalls::call_virtual(t, action, run, &[]) {
        Ok(result) => return Ok(result),
        Err(throw) => t.catch(throw),
    };
    if !t.is_instance(exception, &errors::EXCEPTION) || t.is_instance(exception, &errors::RUNTIME_EXCEPTION) {
        return Err(t.rethrow(exception));
    }
    let wrapper = upcalls::construct(t, &library::privileged_action_exception::CONSTRUCTOR, &[exception.into()])?;
    Err(t.rethrow(wrapper))
}

/// Where the search for domains ends.
#[derive(Clone, Copy)]
struct Privilege<'s> {
    /// The class that asked for it, if the frame names that.
    caller: Option<&'static Class>,
    context: Ref<'s>,
}

fn privilege<'s>(t: &Thread<'s>, frame: &PhysicalFrame) -> Option<Privilege<'s>> {
    // SAFETY: these arguments are references, and live: the library passes them on after the action has run.
    let argument = |slots: *mut u64, index: usize| unsafe { t.local_from_bits(*slots.add(index)) };
    match *frame {
        PhysicalFrame::Native { method, .. } if is_one_of(method, &WITHOUT_CONTEXT) => {
            Some(Privilege { caller: None, context: None })
        }
        PhysicalFrame::Native { method, arguments } if is_one_of(method, &IN_CONTEXT) => {
            Some(Privilege { caller: None, context: argument(arguments, CONTEXT_ARGUMENT) })
        }
        PhysicalFrame::Interpreted { body, registers } if body.method.stays_interpreted() => Some(Privilege {
            caller: argument(registers, CALLER_ARGUMENT).map(|caller| t.mirrored(caller)),
            context: argument(registers, CONTEXT_ARGUMENT),
        }),
        _ => None,
    }
}

fn marks_privilege(method: &Method) -> bool {
    method.stays_interpreted() || is_one_of(method, &WITHOUT_CONTEXT) || is_one_of(method, &IN_CONTEXT)
}

fn is_in_reflection(class: &Class) -> bool {
    let mut parts = class.name.windows(library::REFLECTION_PACKAGE.len());
    class.flags.accessor || class.loader.is_bootstrap() && parts.any(|part| part == library::REFLECTION_PACKAGE)
}

/// The classes of the frames above the privilege, and then the one that asked for it.
fn classes_up_to(t: &Thread, privilege: Option<Privilege>) -> Vec<&'static Class> {
    let mut frames = t.frames();
    let above = frames.by_ref().take_while(|frame| !marks_privilege(frame.method));
    let mut classes: Vec<&Class> = above.map(|frame| frame.method.class).collect();
    let first_below = || frames.map(|frame| frame.method.class).find(|class| !is_in_reflection(class));
    if let Some(caller) = privilege.and_then(|privilege| privilege.caller.or_else(first_below)) {
        classes.push(caller);
    }
    classes
}

fn stack_context<'s>(t: &mut Thread<'s>) -> Result<Ref<'s>> {
    let found = t.stack().physical_frames().find_map(|frame| privilege(t, &frame));
    let mut domains: Vec<Handle> = Vec::new();
    for domain in classes_up_to(t, found).into_iter().filter_map(|class| domain(t, class)) {
        if domains.iter().all(|&known| t.obj(known) != t.obj(domain)) {
            domains.push(domain);
        }
    }
    if domains.is_empty() && found.is_some_and(|privilege| privilege.context.is_none()) {
        return Ok(None);
    }
    let domains = if domains.is_empty() {
        None
    } else {
        Some(upcalls::array_of(t, &library::protection_domain::CLASS, domains)?)
    };
    let context = upcalls::allocate(t, &library::access_control_context::CLASS)?;
    t.set_field(context, &library::access_control_context::CONTEXT, domains);
    t.set_field(
        context,
        &library::access_control_context::PRIVILEGED_CONTEXT,
        found.and_then(|privilege| privilege.context),
    );
    t.obj(context).set(&library::access_control_context::IS_PRIVILEGED, found.is_some());
    t.obj(context).set(&library::access_control_context::IS_AUTHORIZED, true);
    Ok(Some(context))
}
