//! Boots the class library and runs the program.

use crate::options::Options;

/// Runs what `options` ask for. Returns the exit status, or why the VM could not start.
pub fn run(options: Options) -> Result<i32, String> {
    Err(format!("this build cannot boot {}", options.java_home.display()))
}
