//! Runs a command under a time limit, and measures it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub struct Run {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub seconds: f64,
    pub peak_megabytes: f64,
}

pub const CACHE_HOME: &str = "XDG_CACHE_HOME";
pub const DATA_HOME: &str = "XDG_DATA_HOME";

/// The command gets a process group of its own, which ends with it, and an empty cache unless it names one. All commands
/// share a data folder, since a home takes a copy of rjit.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Run> {
    let cache = tempfile::tempdir()?;
    for (variable, folder) in
        [(CACHE_HOME, cache.path()), (DATA_HOME, concat!(env!("CARGO_TARGET_TMPDIR"), "/data").as_ref())]
    {
        if command.get_envs().all(|(name, _)| name != variable) {
            command.env(variable, folder);
        }
    }
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    let start = Instant::now();
    let id = command.spawn()?.id() as libc::pid_t;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut status = 0;
        // SAFETY: `rusage` holds only integers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to locals.
        let reaped = unsafe { libc::wait4(id, &mut status, 0, &mut usage) } == id;
        let result = reaped.then(|| (status, usage.ru_maxrss, start.elapsed()));
        sender.send(result.ok_or_else(io::Error::last_os_error))
    });
    let ended = receiver.recv_timeout(limit);
    // SAFETY: `kill` touches no memory, and the group is the one made above.
    unsafe { libc::kill(-id, libc::SIGKILL) };
    let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
    let timed_out = |_| io::Error::other(format!("timed out after {limit:?}\n{}", excerpt(&stderr)));
    let (status, peak_kilobytes, time) = ended.map_err(timed_out)??;
    Ok(Run {
        status: ExitStatus::from_raw(status),
        stdout: contents(stdout)?,
        stderr,
        seconds: time.as_secs_f64(),
        peak_megabytes: peak_kilobytes as f64 / 1024.0,
    })
}

/// As much of a text as a failure message should carry.
pub fn excerpt(text: &str) -> String {
    text.lines().take(20).map(|line| format!("    {line:.200}\n")).collect()
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
