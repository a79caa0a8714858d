//! Initialisation (JVMS §5.5).

use super::turns::{self, Ticket};
use super::{describe, link, select};
use crate::classfile::{Constant, access};
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, ClassState, spent};
use crate::thread::{Handle, Ref, Result, Thread, Throw, Value};
use std::cell::Cell;

thread_local! {
    static INITIALISERS_BEGUN: Cell<u64> = const { Cell::new(0) };
}

/// Returns once the class is initialised, or at once if this thread is initialising it.
#[inline]
pub fn initialise(t: &mut Thread, class: &'static Class) -> Result<()> {
    if class.is_initialised() { Ok(()) } else { t.scope(|t| initialise_now(t, class)) }
}

fn initialise_now(t: &mut Thread, class: &'static Class) -> Result<()> {
    link::link(t, class)?;
    let id = t.id();
    loop {
        let ticket = Ticket::take();
        let mut lock = class.initialisation.lock();
        match class.state() {
            ClassState::BeingInitialised if lock.thread != Some(id) => {
                let thread = lock.thread.unwrap_or_default();
                drop(lock);
                event::emit(|| Event::InitialisationAwaited { class, thread });
                ticket.wait(t);
            }
            // A debugger sets its breakpoints meanwhile.
            ClassState::Linked if lock.announcer.is_some_and(|announcer| announcer != id) => {
                drop(lock);
                ticket.wait(t);
            }
            ClassState::BeingInitialised | ClassState::Initialised => return Ok(()),
            ClassState::Erroneous => {
                let cause = t.nullable(lock.failure.and_then(|root| t.root(root)));
                event::emit(|| Event::ErroneousClassUsed { class });
                let message = format!("Could not initialize class {class}");
                return Err(t.throw_caused(&errors::NO_CLASS_DEF_FOUND, Some(message), cause));
            }
            ClassState::Loaded | ClassState::Linked => {
                lock.thread = Some(id);
                class.set_state(ClassState::BeingInitialised);
                break;
            }
        }
    }
    event::emit(|| Event::InitialisationStarted { class });
    let begun = INITIALISERS_BEGUN.get();
    let (state, failure) = match run(t, class) {
        Ok(()) => (ClassState::Initialised, None),
        // A supertype's initialiser may have used the class, or initialised a subclass.
        Err(Failure::OfVm(throw)) if INITIALISERS_BEGUN.get() == begun => (ClassState::Linked, Some(t.catch(throw))),
        Err(Failure::OfInitialiser(throw) | Failure::OfVm(throw)) => (ClassState::Erroneous, Some(t.catch(throw))),
    };
    let summary = failure.filter(|_| state == ClassState::Erroneous).and_then(|exception| summarise(t, exception));
    event::emit(|| Event::InitialisationEnded { class, failure: t.get(failure) });
    let mut lock = class.initialisation.lock();
    lock.thread = None;
    lock.failure = summary.map(|summary| class.owner.root(Some(t.obj(summary))));
    class.set_state(state);
    drop(lock);
    turns::end();
    failure.map_or(Ok(()), |exception| Err(wrap(t, exception)))
}

enum Failure {
    /// The class's own, or a supertype's.
    OfInitialiser(Throw),
    /// The stack or the heap ran out before the class's initialiser began, so a later use may try again.
    OfVm(Throw),
}

type Attempt = std::result::Result<(), Failure>;

fn run(t: &mut Thread, class: &'static Class) -> Attempt {
    t.check_stack().map_err(Failure::OfVm)?;
    set_constant_values(t, class).map_err(Failure::OfVm)?;
    if !class.is_interface() {
        if let Some(superclass) = class.superclass {
            initialise_supertype(t, superclass)?;
        }
        initialise_superinterfaces(t, class)?;
    }
    let old = class.file().is_some_and(|file| file.major < 51);
    let Some(method) = class.declared_method(b"<clinit>", b"()V").filter(|method| old || method.is_static()) else {
        return Ok(());
    };
    INITIALISERS_BEGUN.set(INITIALISERS_BEGUN.get() + 1);
    t.call(method, &[]).map_err(Failure::OfInitialiser)?;
    // SAFETY: a class is initialised once, and nothing else can call this method.
    unsafe { spent::discard_body(method) };
    Ok(())
}

fn initialise_supertype(t: &mut Thread, supertype: &'static Class) -> Attempt {
    initialise(t, supertype).map_err(|throw| match supertype.state() {
        ClassState::Erroneous => Failure::OfInitialiser(throw),
        _ => Failure::OfVm(throw),
    })
}

fn initialise_superinterfaces(t: &mut Thread, class: &'static Class) -> Attempt {
    t.check_stack().map_err(Failure::OfVm)?;
    for &interface in class.interfaces.iter().filter(|interface| interface.flags.has_default_methods) {
        initialise_superinterfaces(t, interface)?;
        if interface.methods.all().iter().any(|method| method.access & (access::STATIC | access::ABSTRACT) == 0) {
            initialise_supertype(t, interface)?;
        }
    }
    Ok(())
}

fn set_constant_values(t: &mut Thread, class: &'static Class) -> Result<()> {
    let Some(file) = class.file() else { return Ok(()) };
    for (field, member) in class.fields.iter().zip(&file.fields) {
        let Some(index) = member.constant_value(&file.pool) else { continue };
        let value: Value = match file.pool.get(index) {
            Constant::Integer(value) => value.into(),
            Constant::Float(value) => value.into(),
            Constant::Long(value) => value.into(),
            Constant::Double(value) => value.into(),
            Constant::String(text) => strings::intern_mutf8(t, text)?.into(),
            _ => continue,
        };
        // SAFETY: the value is fresh, and the format checks matched it to the field.
        unsafe { t.mirror_obj(class).field(field).set_bits(value.bits(t)) };
    }
    Ok(())
}

fn wrap(t: &Thread, exception: Handle) -> Throw {
    if t.is_instance(exception, &errors::ERROR) {
        return t.rethrow(exception);
    }
    t.throw_wrapping(&errors::EXCEPTION_IN_INITIALIZER, exception)
}

/// The cause that later attempts are given. It names the exception without keeping it, or its loader, alive.
fn summarise<'s>(t: &mut Thread<'s>, exception: Handle) -> Ref<'s> {
    let thread = describe::thread_name(t.mounted().filter(|_| jdk().remembers_initialisation_errors)?);
    let message = format!("Exception {} [in thread \"{thread}\"]", describe::throwable(t.obj(exception)));
    let summary = t.catch(t.throw(&errors::EXCEPTION_IN_INITIALIZER, message));
    // Something else has kept it from being made.
    if !t.is_instance(summary, &errors::EXCEPTION_IN_INITIALIZER) {
        return None;
    }
    let trace = select::call_virtual(t, exception, &library::throwable::GET_STACK_TRACE, &[]);
    t.set_field(summary, &library::throwable::STACK_TRACE, t.ok_or_discard(trace)?.reference());
    t.set_field(summary, &library::throwable::BACKTRACE, None);
    Some(summary)
}
