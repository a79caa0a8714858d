//! The exception that a thread is throwing.

use super::{Handle, Thread};
use crate::model::Obj;
use std::sync::OnceLock;

/// Says that the thread holds an exception.
#[derive(Debug)]
#[must_use]
pub struct Throw(());

pub type Result<T> = std::result::Result<T, Throw>;

/// An exception that has been decided on but not made, since making it runs Java code.
pub struct Pending {
    pub class: &'static str,
    pub message: Option<String>,
}

/// Makes a pending exception, with the one that the thread holds, if any, as its cause. Boot installs it.
pub static MATERIALISE: OnceLock<fn(&mut Thread, Pending, Option<Handle>)> = OnceLock::new();

impl Thread {
    #[cold]
    pub fn throw(&self, class: &'static str, message: impl Into<String>) -> Throw {
        self.throw_caused(class, Some(message.into()), None)
    }

    #[cold]
    pub fn throw_bare(&self, class: &'static str) -> Throw {
        self.throw_caused(class, None, None)
    }

    #[cold]
    pub fn throw_caused(&self, class: &'static str, message: Option<String>, cause: Option<Handle>) -> Throw {
        self.exception.set(Obj::bits(self.get(cause)) as usize);
        self.pending.replace(Some(Pending { class, message }));
        Throw(())
    }

    pub fn throw_object(&self, exception: Obj) -> Throw {
        self.pending.take();
        self.exception.set(exception.address());
        Throw(())
    }

    pub fn rethrow(&self, exception: Handle) -> Throw {
        self.throw_object(self.obj(exception))
    }

    pub fn null_pointer(&self) -> Throw {
        self.throw_bare("java/lang/NullPointerException")
    }

    /// The handle, or a `NullPointerException`.
    #[inline]
    pub fn non_null(&self, handle: Option<Handle>) -> Result<Handle> {
        handle.filter(|_| self.get(handle).is_some()).ok_or_else(|| self.null_pointer())
    }

    /// Fails if Java or C code has left an exception.
    #[inline]
    pub fn check_exception(&self) -> Result<()> {
        if self.exception.get() == 0 { Ok(()) } else { Err(Throw(())) }
    }

    /// The token for an exception that a status or C code has reported.
    #[inline]
    pub fn thrown(&self) -> Throw {
        Throw(())
    }

    /// Makes sure that `exception` holds the object.
    #[inline]
    pub fn materialise(&mut self, _: Throw) {
        if let Some(pending) = self.pending.take() {
            self.scope(|t| {
                let cause = t.nullable(t.load(&t.exception));
                t.exception.set(0);
                MATERIALISE.get().expect("boot installs the hook first")(t, pending, cause);
            });
        }
    }

    /// Takes the exception out of the thread.
    pub fn catch(&mut self, throw: Throw) -> Handle {
        self.materialise(throw);
        let exception = self.local(self.load(&self.exception).expect("a throw has an exception"));
        self.exception.set(0);
        exception
    }

    /// Drops the exception, without making it.
    pub fn discard(&self, _: Throw) {
        self.pending.take();
        self.exception.set(0);
    }
}
