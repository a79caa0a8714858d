//! Starting the VM in its process.

use super::{boot, crash, faults, launch, signals};
use crate::options::{self, Options};
use crate::services::{exit, java_threads};
use crate::thread::Thread;
use crate::{arch, library};

/// Runs what `options` ask for, and ends the process. It returns only to say why the VM could not start.
pub fn run(options: Options) -> String {
    start(options, launch::run)
}

/// As [`run`], with `tool` in place of a program. It gives the exit status.
pub fn run_tool(options: Options, tool: impl FnOnce(&mut Thread) -> i32 + Send + 'static) -> String {
    start(options, || launch::boot().map_or(2, |mut main| main.scope(tool)))
}

/// All that comes before the main thread, whether the process is rjit's or a host's.
pub(super) fn prepare(options: Options) -> Result<(), String> {
    library::select(options.jdk);
    options::configure(options);
    crash::install();
    faults::install();
    signals::unblock_shutdown();
    if !options::options().keep_open_file_limit {
        arch::limits::raise_open_file_limit();
    }
    boot::prepare()
}

fn start(options: Options, main: impl FnOnce() -> i32 + Send + 'static) -> String {
    let stack_size = java_threads::machine_stack_size(options.stack_size);
    arch::allocator::tune();
    if let Err(reason) = prepare(options) {
        return reason;
    }
    let main = || {
        arch::allocator::allocate_from_huge_page();
        exit::destroy_vm(main())
    };
    match arch::os_thread::spawn("main", stack_size, main) {
        Ok(_) => signals::dispatch(),
        Err(error) => format!("cannot start the main thread: {error}"),
    }
}
