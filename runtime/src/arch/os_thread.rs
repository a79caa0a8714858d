//! Starting threads. The standard library's way aborts the process if a new thread cannot map its signal stack, where
//! Java must get an `OutOfMemoryError`.

use super::labels::{Label, Purpose};
use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::io;

/// Enough to print a report on a fault.
const SIGNAL_STACK: usize = 128 << 10;

type Start = (Box<dyn FnOnce() + Send>, CString);

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// As much of a name as the system keeps.
fn system_name(name: &str) -> CString {
    const LONGEST: usize = 15;
    let kept = &name[..name.floor_char_boundary(LONGEST)];
    CString::new(kept.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// Names the calling thread, unless it belongs to C code that has attached it.
pub fn rename(name: &str) {
    if IS_OURS.get() {
        // SAFETY: the name is short enough, and ends in a zero.
        unsafe { libc::pthread_setname_np(libc::pthread_self(), system_name(name).as_ptr()) };
    }
}

pub fn spawn(name: &str, stack_size: usize, action: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let start: *mut Start = Box::into_raw(Box::new((Box::new(action) as _, system_name(name))));
    // SAFETY: the attributes are initialised before use, and `start` goes to the new thread or else is freed.
    unsafe {
        let mut attributes = std::mem::zeroed();
        let mut id = 0;
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, stack_size.next_multiple_of(1 << 16));
        libc::pthread_attr_setdetachstate(&mut attributes, libc::PTHREAD_CREATE_DETACHED);
        let error = libc::pthread_create(&mut id, &attributes, run, start.cast());
        libc::pthread_attr_destroy(&mut attributes);
        if error != 0 {
            drop(Box::from_raw(start));
            return Err(io::Error::from_raw_os_error(error));
        }
    }
    Ok(())
}

extern "C" fn run(start: *mut c_void) -> *mut c_void {
    let stack = super::memory::current_stack();
    let _label = Label::new(stack.clone(), Purpose::Stack);
    // SAFETY: `spawn` passed the box. The far end of the stack is only in use once the stack has overflowed.
    let action = unsafe {
        let (action, name) = *Box::from_raw(start.cast::<Start>());
        libc::pthread_setname_np(libc::pthread_self(), name.as_ptr());
        let stack = libc::stack_t { ss_sp: stack.start as *mut _, ss_flags: 0, ss_size: SIGNAL_STACK };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        action
    };
    IS_OURS.set(true);
    super::float_mode::start_thread();
    action();
    std::ptr::null_mut()
}
