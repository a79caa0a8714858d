//! Giving a method its body, at its first call.

use super::{encode, marks};
use crate::code::{self, TranslateError};
use crate::library::errors;
use crate::model::{Body, Method, Regime, compiled};
use crate::thread::{Result, Thread};
use std::sync::atomic::Ordering;

/// Translates the method, unless that has been done. It reaches no safepoint.
#[inline]
pub fn prepare(t: &Thread, method: &'static Method) -> Result<&'static Body> {
    method.body().map_or_else(|| translate(t, method), Ok)
}

#[cold]
fn translate(t: &Thread, method: &'static Method) -> Result<&'static Body> {
    let (definition, member) = method.current();
    let code =
        code::translate(&definition.file, member, Regime::current().fidelity()).map_err(|error| match error {
            TranslateError::NoCode => t.throw(&errors::ABSTRACT_METHOD, format!("'{}'", method.external_name())),
            error => t.throw(&errors::VERIFY_ERROR, format!("{method:#}: {error}")),
        })?;
    let body = Box::new(encode::encode(method, definition, code));
    if Regime::DEBUGGING.holds() {
        marks::watch(&body);
    }
    let body = Box::into_raw(body);
    // SAFETY: the method owns the body from now on, unless another thread's came first.
    unsafe {
        match method.body.compare_exchange(std::ptr::null_mut(), body, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => {
                let _guard = compiled::dependents();
                if method.compiled().is_none() {
                    method.interpreted.store(body, Ordering::Release);
                }
                Ok(&*body)
            }
            Err(first) => {
                drop(Box::from_raw(body));
                Ok(&*first)
            }
        }
    }
}
