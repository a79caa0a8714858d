//! The operator's shell commands for a failure: `-XX:OnError` and `-XX:OnOutOfMemoryError`.

use crate::library::jdk;
use crate::options::options;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::Command;

/// Runs each of the commands, which semicolons separate, and waits for it.
pub fn run(flag: &str, commands: &OsStr) {
    let console = options().console;
    console.print(&format!("# -XX:{flag}=\"{}\"\n", commands.display()));
    // A line break, which also joins the values of a repeated flag, is the shell's to read before JDK 25.
    let separates = |&byte: &u8| byte == b';' || byte == b'\n' && jdk().splits_commands_at_newlines;
    let each = commands.as_bytes().split(separates).map(<[u8]>::trim_ascii_start);
    for command in each.filter(|command| !command.is_empty()) {
        let command = with_process_id(OsStr::from_bytes(command));
        console.print(&format!("#   Executing /bin/sh -c \"{}\"...\n", command.display()));
        if let Err(error) = Command::new("/bin/sh").arg("-c").arg(command).status() {
            console.print(&format!("#   It could not be run: {error}\n"));
        }
    }
}

/// Replaces `%p` by the process id, and `%%` by `%`.
pub fn with_process_id(pattern: &OsStr) -> OsString {
    let mut text = Vec::new();
    let mut rest = pattern.as_bytes();
    loop {
        rest = match rest {
            [] => return OsString::from_vec(text),
            [b'%', b'p', after @ ..] => {
                text.extend(std::process::id().to_string().bytes());
                after
            }
            [byte @ b'%', b'%', after @ ..] | [byte, after @ ..] => {
                text.push(*byte);
                after
            }
        };
    }
}
