//! `java.security.AccessController`, on the JDKs that have a security manager.

use super::native;
use crate::jni::Ref;
use crate::lifecycle::library;
use crate::model::{Class, known};
use crate::thread::frames::PhysicalFrame;
use crate::thread::{Arguments, Handle, NativeFn, Result, Thread};
use crate::{field, set_fields};

const CONTEXT: &str = "java/security/AccessControlContext";

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "doPrivileged" => do_privileged,
        "getStackAccessControlContext" => native!(|t| stack_context(t)?),
        "getInheritedAccessControlContext" => native!(|t| {
            t.nullable(
                t.load(&t.object)
                    .and_then(|thread| thread.get_ref(field!("java/lang/Thread", "inheritedAccessControlContext"))),
            )
        }),
        "getProtectionDomain" => native!(|t, class: Handle| domain(t, t.mirrored(class))),
        "ensureMaterializedForStackWalk" => native!(|_| ()),
        _ => return None,
    })
}

fn domain(t: &Thread, class: &Class) -> Ref {
    t.field(t.mirror(class), field!("java/lang/Class", "protectionDomain"))
}

/// JDK 8 only.
fn do_privileged(t: &mut Thread, method: &'static crate::model::Method, arguments: Arguments) -> Result<u64> {
    let action = t.non_null(arguments.get(0))?;
    let checked = method.descriptor().starts_with(b"(Ljava/security/PrivilegedExceptionAction;");
    let interface = if checked { "java/security/PrivilegedExceptionAction" } else { "java/security/PrivilegedAction" };
    let exception = match library::call(t, action, (interface, "run", "()Ljava/lang/Object;"), &[]) {
        Ok(result) => return Ok(result.bits(t)),
        Err(throw) => t.catch(throw),
    };
    if !library::is_instance(t, exception, "java/lang/Exception")
        || library::is_instance(t, exception, "java/lang/RuntimeException")
    {
        return Err(t.rethrow(exception));
    }
    let wrapper = library::construct(
        t,
        "java/security/PrivilegedActionException",
        "(Ljava/lang/Exception;)V",
        &[exception.into()],
    )?;
    Err(t.rethrow(wrapper))
}

/// Where the search for domains ends: the class that asked for privilege, if the frame names it, and its context.
fn privilege(t: &Thread, frame: &PhysicalFrame) -> Option<(Option<&'static Class>, Ref)> {
    let is_controller =
        |class: &Class| class.loader.is_bootstrap() && *class.name == *b"java/security/AccessController";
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

fn stack_context(t: &mut Thread) -> Result<Ref> {
    let found = t.physical_frames().find_map(|frame| privilege(t, &frame));
    let is_boundary = |method: &crate::model::Method| {
        method.stays_interpreted() || method.is_native() && method.name() == b"doPrivileged"
    };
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
    let array = |t: &mut Thread| {
        library::array_of(t, "java/security/ProtectionDomain", &domains, |_, &domain| Ok(Some(domain)))
    };
    let domains = if domains.is_empty() { None } else { Some(array(t)?) };
    let context = library::allocate(t, CONTEXT)?;
    set_fields!(t, context: CONTEXT, { context: domains, privilegedContext: found.and_then(|(_, context)| context) });
    t.obj(context).set(field!(CONTEXT, "isPrivileged"), u8::from(found.is_some()));
    t.obj(context).set(field!(CONTEXT, "isAuthorized"), u8::from(known::jdk() < 25));
    Ok(Some(context))
}
