//! Making the exceptions that the VM throws, and the wording of those that instructions throw.

use super::{backtrace, describe, library};
use crate::field;
use crate::heap::{self, strings};
use crate::model::event::{self, Event};
use crate::model::{Class, Root, Strength, known};
use crate::thread::{Handle, Pending, Result, Thread, Throw};
use std::sync::OnceLock;

const THROWABLE: &str = "java/lang/Throwable";
pub const OUT_OF_MEMORY: &str = "java/lang/OutOfMemoryError";
const STACK_OVERFLOW: &str = "java/lang/StackOverflowError";

/// Thrown when the program has kept so many errors that not even another fits in the heap.
static LAST_RESORT: OnceLock<Root> = OnceLock::new();

/// Prepares the errors that must be made without running Java code.
pub fn prepare(t: &mut Thread) -> Result<()> {
    library::class(t, STACK_OVERFLOW)?;
    let (error, message) = (library::allocate(t, OUT_OF_MEMORY)?, strings::from_rust(t, heap::HEAP_FULL)?);
    t.set_field(error, field!(THROWABLE, "detailMessage"), message);
    LAST_RESORT.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(error))));
    Ok(())
}

/// Leaves the thread with an exception object: this one, or whatever kept it from being made.
pub fn materialise(t: &mut Thread, pending: Pending, cause: Option<Handle>) {
    let describe = || format!("{}: {}", pending.class.replace('/', "."), pending.message.as_deref().unwrap_or(""));
    let Some(&last_resort) = LAST_RESORT.get() else {
        eprintln!("Error occurred during initialization of VM\n{}", describe());
        std::process::exit(1);
    };
    let throw = if matches!(pending.class, OUT_OF_MEMORY | STACK_OVERFLOW) {
        let error = heap::exceeding_limit(t, |t| make_without_java(t, &pending)).map_err(|throw| t.discard(throw));
        t.rethrow(error.unwrap_or(Handle::of_root(last_resort)))
    } else {
        match t.with_stack_reserve(|t| construct(t, &pending, cause)) {
            Ok(exception) => t.rethrow(exception),
            Err(throw) => throw,
        }
    };
    t.materialise(throw);
}

fn make_without_java(t: &mut Thread, pending: &Pending) -> Result<Handle> {
    let error = heap::new_object(t, known::loaded_class(pending.class).expect("prepared at boot"))?;
    let message = pending.message.as_deref().map(|message| strings::from_rust(t, message)).transpose()?;
    t.set_field(error, field!(THROWABLE, "detailMessage"), message);
    backtrace::fill(t, error)?;
    Ok(error)
}

fn construct(t: &mut Thread, pending: &Pending, cause: Option<Handle>) -> Result<Handle> {
    let exception = match &pending.message {
        None => library::construct(t, pending.class, "()V", &[])?,
        Some(message) => {
            let message = strings::from_rust(t, message)?;
            library::construct(t, pending.class, "(Ljava/lang/String;)V", &[message.into()])?
        }
    };
    if cause.is_some() {
        t.set_field(exception, field!(THROWABLE, "cause"), cause);
    }
    Ok(exception)
}

#[cold]
pub fn index_out_of_bounds(t: &Thread, index: i32, length: usize) -> Throw {
    let message =
        if known::jdk() == 8 { index.to_string() } else { format!("Index {index} out of bounds for length {length}") };
    t.throw("java/lang/ArrayIndexOutOfBoundsException", message)
}

#[cold]
pub fn class_cast(t: &Thread, from: &Class, to: &Class) -> Throw {
    event::emit(|| Event::CastFailed { from, to });
    let message = match known::jdk() {
        8 => format!("{from} cannot be cast to {to}"),
        _ => format!("class {from} cannot be cast to class {to}{}", describe::places(from, to)),
    };
    t.throw("java/lang/ClassCastException", message)
}

#[cold]
pub fn array_store(t: &Thread, value: &Class) -> Throw {
    t.throw("java/lang/ArrayStoreException", value.to_string())
}

#[cold]
pub fn division_by_zero(t: &Thread) -> Throw {
    t.throw("java/lang/ArithmeticException", "/ by zero")
}

/// Hands an object whose class has a finalizer to the library (JLS §12.6).
pub fn register_finalizer(t: &mut Thread, object: Handle) -> Result<()> {
    if known::options().disable_finalization {
        return Ok(());
    }
    library::call_static(t, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", &[object.into()]).map(drop)
}
