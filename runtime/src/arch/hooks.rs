//! The functions that a host has given to `JNI_CreateJavaVM`, for the VM to call back.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::RwLock;

/// C's `vfprintf`. On both CPUs a `va_list` is passed as the address of at most four words.
pub type Print = unsafe extern "C" fn(*mut c_void, *const c_char, *mut [usize; 4]) -> c_int;

#[derive(Clone, Copy, Default)]
pub struct Hooks {
    pub exit: Option<extern "C" fn(c_int)>,
    pub abort: Option<extern "C" fn()>,
    pub print: Option<Print>,
}

/// A host whose options were refused may try again with others.
static HOOKS: RwLock<Hooks> = RwLock::new(Hooks { exit: None, abort: None, print: None });

unsafe extern "C" {
    static stdout: *mut c_void;
    static stderr: *mut c_void;
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

fn hooks() -> Hooks {
    HOOKS.try_read().map(|hooks| *hooks).unwrap_or_default()
}

/// # Safety
/// `print` reads its arguments as `vfprintf` does.
pub unsafe fn install(hooks: Hooks) {
    if let Ok(mut installed) = HOOKS.write() {
        *installed = hooks;
    }
}

pub fn before_exit(status: i32) {
    if let Some(exit) = hooks().exit {
        exit(status);
    }
}

pub fn before_abort() {
    if let Some(abort) = hooks().abort {
        abort();
    }
}

/// Returns whether the host takes the VM's messages.
pub fn print(stream: Stream, text: &str) -> bool {
    let Some(print) = hooks().print else { return false };
    let format = CString::new(text.replace('%', "%%").replace('\0', "")).unwrap_or_default();
    // SAFETY: the streams are C's own, and the format reads no arguments.
    unsafe {
        let file = match stream {
            Stream::Stdout => stdout,
            Stream::Stderr => stderr,
        };
        print(file, format.as_ptr(), &mut [0; 4]);
    }
    true
}
