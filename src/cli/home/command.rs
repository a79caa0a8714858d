//! `rjit home`.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

use super::place;
use crate::cli::definition::Home;
use crate::cli::invocation::Environment;
use crate::cli::jdk::Jdk;

pub fn run(command: Home, environment: Environment) -> Result<i32, String> {
    let jdk = Jdk::find(command.java_home.as_deref(), environment)?;
    let home = match &command.folder {
        Some(folder) => place::make(folder, &jdk)?,
        None => place::in_use(&jdk, environment)?,
    };
    Ok(io::stdout().write_all(&[home.folder.as_os_str().as_bytes(), b"\n"].concat()).map_or(1, |()| 0))
}
