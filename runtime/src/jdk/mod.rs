//! What the class library expects of its VM: the boot sequence, the VM's own native methods, and the `JVM_*` exports.

mod agents;
mod boot;
mod crash;
mod exports;
mod faults;
mod launch;
pub mod natives;
mod posix;
mod properties;
mod signals;
mod snapshot;
mod thread_dump;

use crate::lifecycle::threads;
use crate::model::known;
use crate::options::Options;
use crate::thread::{Thread, destroy_vm, halt};

/// Runs what `options` ask for, and ends the process. It returns only to say why the VM could not start.
pub fn run(options: Options) -> String {
    start(options, launch::run)
}

/// As [`run`], with `tool` in place of a program. It gives the exit status.
pub fn run_tool(options: Options, tool: impl FnOnce(&mut Thread) -> i32 + Send + 'static) -> String {
    start(options, || launch::boot().map_or(2, |mut t| tool(&mut t)))
}

fn start(mut options: Options, main: impl FnOnce() -> i32 + Send + 'static) -> String {
    agents::prepare(&mut options);
    let stack_size = threads::machine_stack_size(options.stack_size);
    known::configure(options.jdk_feature as u16, options);
    crash::install();
    faults::install();
    signals::unblock_shutdown();
    if !known::options().keep_open_file_limit {
        crate::arch::limits::raise_open_file_limit();
    }
    if let Err(reason) = boot::prepare() {
        return reason;
    }
    let main = || {
        crate::arch::memory::allocate_from_huge_page();
        destroy_vm(main())
    };
    match crate::arch::os_thread::spawn("main", stack_size, main) {
        Ok(_) => signals::dispatch(),
        Err(error) => format!("cannot start the main thread: {error}"),
    }
}
