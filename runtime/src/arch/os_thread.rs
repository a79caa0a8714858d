//! Starting threads. The standard library's way aborts the process if a new thread cannot map its signal stack, where
//! Java must get an `OutOfMemoryError`.

use std::ffi::{CString, c_void};
use std::io;

/// Enough to print a report on a fault.
const SIGNAL_STACK: usize = 128 << 10;

type Start = (Box<dyn FnOnce() + Send>, CString);

pub fn spawn(name: &str, stack_size: usize, action: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let name = CString::new(name.bytes().take_while(|&byte| byte != 0).take(15).collect::<Vec<_>>())?;
    let start: *mut Start = Box::into_raw(Box::new((Box::new(action) as _, name)));
    // SAFETY: the attributes are initialised before use, and `start` goes to the new thread or else is freed.
    unsafe {
        let (mut attributes, mut id) = std::mem::zeroed();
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
    // SAFETY: `spawn` passed the box. The far end of the stack is only in use once the stack has overflowed.
    let action = unsafe {
        let (action, name) = *Box::from_raw(start.cast::<Start>());
        libc::pthread_setname_np(libc::pthread_self(), name.as_ptr());
        let end = super::memory::current_stack().start;
        let stack = libc::stack_t { ss_sp: end as *mut _, ss_flags: 0, ss_size: SIGNAL_STACK };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        action
    };
    action();
    std::ptr::null_mut()
}
