//! Making the exceptions that the VM throws, and the wording of those that instructions throw.

use super::{backtrace, reflection};
use crate::classes::{describe, load};
use crate::heap::{self, strings};
use crate::library::{self, KnownClass, KnownMethod, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Class, Loader, Root, Strength};
use crate::options::options;
use crate::thread::{Handle, Making, Pending, Ref, Result, Thread, Throw, Value};
use crate::upcalls;
use std::sync::OnceLock;

/// Thrown when the program has kept so many errors that not even another fits in the heap.
static LAST_RESORT: OnceLock<Root> = OnceLock::new();

/// Prepares the errors that must be made without running Java code.
pub fn prepare(t: &mut Thread) -> Result<()> {
    upcalls::class(t, &errors::STACK_OVERFLOW)?;
    let error = upcalls::allocate(t, &errors::OUT_OF_MEMORY)?;
    let message = strings::from_rust(t, heap::HEAP_FULL)?;
    t.set_field(error, &library::throwable::DETAIL_MESSAGE, message);
    LAST_RESORT.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(error))));
    Ok(())
}

/// Leaves the thread with an exception object: this one, or whatever kept it from being made.
pub fn materialise(t: &mut Thread, pending: Pending, cause: Ref) {
    let Some(&last_resort) = LAST_RESORT.get() else {
        let class = describe::dotted(pending.class.as_bytes());
        eprintln!("Error occurred during initialization of VM\n{class}: {}", pending.message().unwrap_or_default());
        std::process::exit(1);
    };
    let prepared = [&errors::OUT_OF_MEMORY, &errors::STACK_OVERFLOW];
    let throw = if let Some(class) = prepared.into_iter().find(|class| class.name() == pending.class) {
        let error = heap::exceeding_limit(t, |t| make_without_java(t, class, pending.message()));
        t.rethrow(t.ok_or_discard(error).unwrap_or(Handle::of_root(last_resort)))
    } else {
        match t.with_stack_reserve(|t| construct(t, &pending, cause)) {
            Ok(exception) => t.rethrow(exception),
            Err(throw) => throw,
        }
    };
    t.materialise(throw);
}

fn make_without_java<'s>(t: &mut Thread<'s>, class: &KnownClass, message: Option<&str>) -> Result<Handle<'s>> {
    let error = heap::new_object(t, class.loaded().expect("prepared at boot"))?;
    let message = message.map(|message| strings::from_rust(t, message)).transpose()?;
    t.set_field(error, &library::throwable::DETAIL_MESSAGE, message);
    backtrace::fill(t, error)?;
    Ok(error)
}

fn construct<'s>(t: &mut Thread<'s>, pending: &Pending, cause: Ref) -> Result<Handle<'s>> {
    let class = load::load(t, Loader::bootstrap(), pending.class.as_bytes())?;
    let exception = reflection::instantiate(t, class)?;
    match &pending.making {
        Making::Bare => run_constructor_like(t, exception, &library::throwable::BARE, &[])?,
        Making::WithMessage(message) => {
            let message = strings::from_rust(t, message)?;
            run_constructor_like(t, exception, &library::throwable::WITH_MESSAGE, &[message.into()])?;
        }
        Making::Wrapping => {
            run_constructor_like(t, exception, &library::throwable::WRAPPING, &[cause.into()])?;
            return Ok(exception);
        }
    }
    if cause.is_some() {
        t.set_field(exception, &library::throwable::CAUSE, cause);
    }
    Ok(exception)
}

/// Runs the exception's own constructor with the parameters of one of `Throwable`'s.
pub fn run_constructor_like(t: &mut Thread, exception: Handle, model: &KnownMethod, arguments: &[Value]) -> Result<()> {
    upcalls::run_constructor(t, exception, model.descriptor(), arguments)
}

#[cold]
pub fn index_out_of_bounds(t: &Thread, index: i32, length: usize) -> Throw {
    let message = if jdk().has_terse_errors {
        index.to_string()
    } else {
        format!("Index {index} out of bounds for length {length}")
    };
    t.throw(&errors::ARRAY_INDEX_OUT_OF_BOUNDS, message)
}

#[cold]
pub fn class_cast(t: &Thread, from: &Class, to: &Class) -> Throw {
    event::emit(|| Event::CastFailed { from, to });
    let message = if jdk().has_terse_errors {
        format!("{from} cannot be cast to {to}")
    } else {
        format!("class {from} cannot be cast to class {to}{}", describe::places(from, to))
    };
    t.throw(&errors::CLASS_CAST, message)
}

#[cold]
pub fn array_store(t: &Thread, value: &Class) -> Throw {
    t.throw(&errors::ARRAY_STORE, value.to_string())
}

#[cold]
pub fn division_by_zero(t: &Thread) -> Throw {
    t.throw(&errors::ARITHMETIC, "/ by zero")
}

/// Hands an object whose class has a finalizer to the library (JLS §12.6).
pub fn register_finalizer(t: &mut Thread, object: Handle) -> Result<()> {
    if options().disable_finalization {
        return Ok(());
    }
    upcalls::call_static(t, &library::finalizer::REGISTER, &[object.into()]).map(drop)
}
