//! The exception that a thread is throwing.

use super::handle::{Handle, Ref};
use super::state::Thread;
use super::throw::{Making, Pending, Result, Throw};
use crate::library::{KnownClass, errors};
use crate::model::Obj;
use std::sync::OnceLock;

/// Makes a pending exception, with its cause. Boot installs it.
pub static MATERIALISE: OnceLock<fn(&mut Thread, Pending, Ref)> = OnceLock::new();

impl<'s> Thread<'s> {
    /// The exception object, or while that is pending its cause.
    #[inline(always)]
    pub fn exception(&self) -> Option<Obj<'_>> {
        self.exception.get(self)
    }

    #[inline(always)]
    pub fn set_exception(&self, exception: Option<Obj>) {
        self.exception.set(exception);
    }

    #[cold]
    pub fn throw(&self, class: &KnownClass, message: impl Into<String>) -> Throw {
        self.throw_caused(class, Some(message.into()), None)
    }

    #[cold]
    pub fn throw_bare(&self, class: &KnownClass) -> Throw {
        self.throw_caused(class, None, None)
    }

    #[cold]
    pub fn throw_caused(&self, class: &KnownClass, message: Option<String>, cause: Ref) -> Throw {
        let making = message.map_or(Making::Bare, Making::WithMessage);
        self.throw_pending(Pending { class: class.name(), making }, cause)
    }

    /// For a class whose constructor takes the cause.
    #[cold]
    pub fn throw_wrapping(&self, class: &KnownClass, cause: Handle) -> Throw {
        self.throw_pending(Pending { class: class.name(), making: Making::Wrapping }, Some(cause))
    }

    #[cold]
    pub fn throw_pending(&self, pending: Pending, cause: Ref) -> Throw {
        self.set_exception(self.get(cause));
        self.pending.replace(Some(pending));
        Throw(())
    }

    pub fn throw_object(&self, exception: Obj) -> Throw {
        self.pending.take();
        self.set_exception(Some(exception));
        Throw(())
    }

    pub fn rethrow(&self, exception: Handle) -> Throw {
        self.throw_object(self.obj(exception))
    }

    pub fn null_pointer(&self) -> Throw {
        self.throw_bare(&errors::NULL_POINTER)
    }

    /// The handle, or a `NullPointerException`.
    #[inline]
    pub fn non_null<'h>(&self, handle: Ref<'h>) -> Result<Handle<'h>> {
        handle.filter(|_| self.get(handle).is_some()).ok_or_else(|| self.null_pointer())
    }

    /// Fails if Java or C code has left an exception.
    #[inline]
    pub fn check_exception(&self) -> Result<()> {
        if self.has_exception() { Err(Throw(())) } else { Ok(()) }
    }

    /// The token for an exception that a status or C code has reported.
    #[inline]
    pub fn thrown(&self) -> Throw {
        Throw(())
    }

    /// Makes sure that the thread holds the exception object.
    #[inline]
    pub fn materialise(&mut self, _: Throw) {
        if let Some(pending) = self.pending.take() {
            self.scope(|t| {
                let cause = t.nullable(t.exception());
                t.set_exception(None);
                MATERIALISE.get().expect("boot installs the hook first")(t, pending, cause);
            });
        }
    }

    /// Takes the exception out of the thread.
    pub fn catch(&mut self, throw: Throw) -> Handle<'s> {
        self.materialise(throw);
        let exception = self.local(self.exception().expect("a throw has an exception"));
        self.set_exception(None);
        exception
    }

    /// Drops the exception, without making it.
    pub fn discard(&self, _: Throw) {
        self.pending.take();
        self.set_exception(None);
    }

    /// The value, or none with the exception dropped.
    pub fn ok_or_discard<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(throw) => {
                self.discard(throw);
                None
            }
        }
    }
}
