//! Each entry of a constant pool has one outcome (JVMS §5.4.3): later attempts get the first result, or the first error.

use crate::classfile::{Constant, CpIndex, mutf8};
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::{Class, Definition, LinkFailure};
use crate::thread::{Making, Pending, Result, Thread, Throw};

/// For unverified code that names the wrong kind of entry.
pub fn wrong_entry(t: &Thread, from: &Definition, index: CpIndex) -> Throw {
    let from = from.class;
    t.throw(&errors::VERIFY_ERROR, format!("Illegal type at constant pool entry {} in class {from}", index.0))
}

/// Throws a new error of the class and message that an earlier attempt at `entry` threw. Only an entry of the pool keeps
/// the cause, and names what it refers to if there was no message.
pub fn repeat(t: &mut Thread, failure: LinkFailure, from: &Definition, entry: CpIndex) -> Throw {
    let first = t.local(t.root(failure.error).expect("the owner keeps it"));
    let class = t.class_of(first);
    if !class.loader.is_bootstrap() || class.declared_method(b"<init>", b"(Ljava/lang/String;)V").is_none() {
        return t.rethrow(first);
    }
    let subject = match from.file.pool.get(entry) {
        Constant::Class(text) | Constant::MethodType(text) => Some(text),
        Constant::MethodHandle { reference, .. } => from.file.pool.member(reference).map(|member| member.name),
        Constant::Dynamic(dynamic) => Some(dynamic.name),
        _ => None,
    };
    let message = t.obj(first).get_ref(&library::throwable::DETAIL_MESSAGE).map(strings::to_rust);
    let cause = t.field(first, &library::throwable::CAUSE).filter(|&cause| t.obj(cause) != t.obj(first));
    let cause = cause.filter(|_| jdk().repeats_causes && subject.is_some());
    match std::str::from_utf8(&class.name) {
        Ok(class) => {
            let making = message.or_else(|| subject.map(mutf8::to_string)).map_or(Making::Bare, Making::WithMessage);
            t.throw_pending(Pending { class, making }, cause)
        }
        Err(_) => t.rethrow(first),
    }
}

/// Leaves the exception thrown, and keeps it if it is a `LinkageError`, which is the only kind that is repeated.
pub fn as_failure(t: &mut Thread, from: &Class, throw: Throw) -> (Throw, Option<LinkFailure>) {
    let error = t.catch(throw);
    let lasting = t.is_instance(error, &errors::LINKAGE_ERROR);
    (t.rethrow(error), lasting.then(|| LinkFailure { error: from.owner.root(Some(t.obj(error))) }))
}

/// Runs `attempt` until the entry has an outcome. The first one stays, whichever thread got it.
pub fn settle<T>(
    t: &mut Thread,
    definition: &'static Definition,
    index: CpIndex,
    outcome: impl Fn(&Definition) -> Option<T>,
    attempt: impl FnOnce(&mut Thread, &'static Definition) -> Result<()>,
) -> Result<T> {
    if outcome(definition).is_none()
        && definition.resolved.failure(index).is_none()
        && let Err(throw) = t.scope(|t| attempt(t, definition))
    {
        let (throw, failure) = as_failure(t, definition.class, throw);
        if failure.is_none_or(|failure| definition.resolved.set_failure(&definition.file.pool, index, failure)) {
            return Err(throw);
        }
        t.discard(throw);
    }
    outcome(definition).ok_or_else(|| match definition.resolved.failure(index) {
        Some(failure) => repeat(t, failure, definition, index),
        None => wrong_entry(t, definition, index),
    })
}
