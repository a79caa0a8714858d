//! The register code of class initialisers that have run. It is long, since they fill tables, and never runs again.

use super::{Body, Method, Regime};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::SeqCst;

/// Another thread may be reading these until the next safepoint.
static SPENT: Mutex<Vec<&'static Body>> = Mutex::new(Vec::new());

/// Takes the method's body away, unless an agent, the compiler or a continuation may know it.
///
/// # Safety
/// The method has no frame, and is never called again.
pub unsafe fn discard_body(method: &Method) {
    let is_unknown = |body: &&Body| {
        body.compiler_state.load(SeqCst) == 0 && body.notes.if_used().is_none() && body.saved_frames.if_used().is_none()
    };
    if let Some(body) = method.body().filter(is_unknown)
        && method.compiled().is_none()
        && Regime::current().is_empty()
    {
        method.interpreted.store(std::ptr::null_mut(), SeqCst);
        method.body.store(std::ptr::null_mut(), SeqCst);
        SPENT.lock().push(body);
    }
}

/// # Safety
/// The world is stopped.
pub unsafe fn free() {
    for body in std::mem::take(&mut *SPENT.lock()) {
        // SAFETY: its method owned the box, and nothing refers to it any more.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(body).cast_mut()) });
    }
}
