//! Initialisation (JVMS §5.5).

use super::{backtrace, constant, library, link};
use crate::arch::futex;
use crate::classfile::access;
use crate::field;
use crate::heap::strings;
use crate::model::event::{self, Event};
use crate::model::{Class, ClassState, known};
use crate::thread::{Handle, Result, Thread, Throw};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";
const THROWABLE: &str = "java/lang/Throwable";

/// Changes whenever an initialisation ends; waiting threads sleep on it.
static ENDINGS: AtomicU32 = AtomicU32::new(0);
static WAITERS: AtomicU32 = AtomicU32::new(0);

/// Returns once the class is initialised, or at once if this thread is initialising it.
#[inline]
pub fn initialise(t: &mut Thread, class: &'static Class) -> Result<()> {
    if class.is_initialised() { Ok(()) } else { t.scope(|t| initialise_now(t, class)) }
}

fn initialise_now(t: &mut Thread, class: &'static Class) -> Result<()> {
    link(t, class)?;
    let id = t.id.load(SeqCst);
    loop {
        let seen = ENDINGS.load(SeqCst);
        let mut lock = class.initialisation.lock();
        match class.state() {
            ClassState::BeingInitialised if lock.thread != Some(id) => {
                let thread = lock.thread.unwrap_or_default();
                drop(lock);
                event::emit(|| Event::InitialisationAwaited { class, thread });
                WAITERS.fetch_add(1, SeqCst);
                t.natively(|| futex::wait(&ENDINGS, seen, None));
                WAITERS.fetch_sub(1, SeqCst);
            }
            ClassState::BeingInitialised | ClassState::Initialised => return Ok(()),
            ClassState::Erroneous => {
                let cause = t.nullable(lock.failure.and_then(|root| t.root(root)));
                event::emit(|| Event::ErroneousClassUsed { class });
                let message = format!("Could not initialize class {class}");
                return Err(t.throw_caused("java/lang/NoClassDefFoundError", Some(message), cause));
            }
            ClassState::Loaded | ClassState::Linked => {
                lock.thread = Some(id);
                class.set_state(ClassState::BeingInitialised);
                break;
            }
        }
    }
    event::emit(|| Event::InitialisationStarted { class });
    let failure = run(t, class).err().map(|throw| t.catch(throw));
    let summary =
        failure.and_then(|exception| summarise(t, exception).map_err(|throw| t.discard(throw)).ok().flatten());
    event::emit(|| Event::InitialisationEnded { class, failure: t.get(failure) });
    let mut lock = class.initialisation.lock();
    lock.thread = None;
    lock.failure = summary.map(|summary| class.owner.root(Some(t.obj(summary))));
    class.set_state(if failure.is_some() { ClassState::Erroneous } else { ClassState::Initialised });
    drop(lock);
    ENDINGS.fetch_add(1, SeqCst);
    if WAITERS.load(SeqCst) != 0 {
        futex::wake_all(&ENDINGS);
    }
    failure.map_or(Ok(()), |exception| Err(wrap(t, exception)))
}

fn run(t: &mut Thread, class: &'static Class) -> Result<()> {
    t.check_stack()?;
    set_constant_values(t, class)?;
    if !class.is_interface() {
        class.superclass.map_or(Ok(()), |superclass| initialise(t, superclass))?;
        initialise_superinterfaces(t, class)?;
    }
    let old = class.file().is_some_and(|file| file.major < 51);
    match class.declared_method(b"<clinit>", b"()V").filter(|method| old || method.is_static()) {
        Some(method) => t.call(method, &[]).map(drop),
        None => Ok(()),
    }
}

fn initialise_superinterfaces(t: &mut Thread, class: &'static Class) -> Result<()> {
    t.check_stack()?;
    for &interface in class.interfaces.iter().filter(|interface| interface.flags.has_default_methods) {
        initialise_superinterfaces(t, interface)?;
        if interface.methods.all().iter().any(|method| method.access & (access::STATIC | access::ABSTRACT) == 0) {
            initialise(t, interface)?;
        }
    }
    Ok(())
}

fn set_constant_values(t: &mut Thread, class: &'static Class) -> Result<()> {
    let Some(file) = class.file() else { return Ok(()) };
    for (field, member) in class.fields.iter().zip(&file.fields) {
        if let Some(index) = member.constant_value(&file.pool) {
            let bits = constant::resolve(t, super::resolve::definition(class), index)?.bits(t);
            // SAFETY: the value is fresh, and the format checks matched it to the field.
            unsafe { t.mirror_obj(class).set_bits(field.offset, field.ty, bits) };
        }
    }
    Ok(())
}

fn wrap(t: &mut Thread, exception: Handle) -> Throw {
    if library::is_instance(t, exception, "java/lang/Error") {
        return t.rethrow(exception);
    }
    match library::construct(t, INITIALIZER_ERROR, "(Ljava/lang/Throwable;)V", &[exception.into()]) {
        Ok(error) => t.rethrow(error),
        Err(throw) => throw,
    }
}

/// The cause that later attempts are given. It names the exception without keeping it, or its loader, alive.
fn summarise(t: &mut Thread, exception: Handle) -> Result<Option<Handle>> {
    let Some(thread) = t.load(&t.object).filter(|_| known::jdk() > 8) else { return Ok(None) };
    let thread = thread.get_ref(field!("java/lang/Thread", "name")).map(strings::to_rust).unwrap_or_default();
    let message = t.obj(exception).get_ref(field!(THROWABLE, "detailMessage")).map(strings::to_rust);
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    let message =
        strings::from_rust(t, &format!("Exception {}{message} [in thread \"{thread}\"]", t.class_of(exception)))?;
    let summary = library::construct(t, INITIALIZER_ERROR, "(Ljava/lang/String;)V", &[message.into()])?;
    let trace = library::call(t, exception, (THROWABLE, "getStackTrace", "()[Ljava/lang/StackTraceElement;"), &[])?;
    t.set_field(summary, field!(THROWABLE, "stackTrace"), trace.reference());
    t.set_field(summary, backtrace::field(), None);
    Ok(Some(summary))
}
