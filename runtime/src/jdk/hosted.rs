//! Starting and ending the VM inside a program that has loaded it as `libjvm.so`. The host's thread becomes `main`.

use super::{launch, signals, start};
use crate::arch::{float_mode, os_thread, temporary};
use crate::jni::invocation;
use crate::options::{Options, options};
use crate::services::{exit, java_threads};
use crate::thread::ThreadState;

/// Leaves the calling thread attached, and in C. An error is empty if its cause has been reported.
pub fn create(given: Options) -> Result<&'static ThreadState, String> {
    float_mode::called_from_c(|| {
        start::prepare(given)?;
        // An agent may take its time during the boot.
        let stack_size = java_threads::machine_stack_size(options().stack_size);
        os_thread::spawn("rjit signals", stack_size, || signals::dispatch())
            .map_err(|error| format!("cannot start the thread for signals: {error}"))?;
        let main = launch::boot().ok_or_else(String::new).inspect_err(|_| temporary::remove_all())?;
        invocation::DESTROY.get_or_init(|| destroy);
        Ok(main.leave_native())
    })
}

fn destroy() {
    launch::shut_down();
    exit::leave_process(0);
}
