//! The launcher's own messages.

use rjit_runtime::options::Console;

/// Unlike `eprintln!`, survives a closed standard error.
pub fn warn(message: &str) {
    Console::Stderr.print(&format!("{message}\n"));
}

/// Adds the two lines with which java refuses a VM option.
pub fn vm_not_created(cause: &str) -> String {
    format!(
        "{cause}\nError: Could not create the Java Virtual Machine.\n\
         Error: A fatal exception has occurred. Program will exit."
    )
}
