//! One measured run. Its output goes to files, since a child inherits our peak memory as the start of its own.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use regex_lite::Regex;
use serde::Serialize;

use super::input::Input;

/// How much of a differing line is kept, in bytes before the difference and in all.
const CONTEXT: usize = 60;
const EXCERPT: usize = 160;
const ERROR_EXCERPT: u64 = 2000;

/// One way to run the program.
pub struct Contender {
    pub executable: PathBuf,
    pub arguments: Vec<OsString>,
    /// Whether it takes rjit's own options.
    pub is_rjit: bool,
}

pub struct FinishedRun {
    /// As a shell gives it: 128 plus the number of a fatal signal.
    pub status: i32,
    pub seconds: f64,
    pub peak_bytes: u64,
    pub summary: Option<crate::tools::summary::RunSummary>,
    stdout: File,
    stderr: File,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Difference {
    /// An empty text means that the output had ended.
    Output {
        line: u64,
        expected: String,
        found: String,
    },
    Status {
        expected: i32,
        found: i32,
    },
}

pub fn run(contender: &Contender, options: &[OsString], input: &Input) -> io::Result<FinishedRun> {
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let mut command = Command::new(&contender.executable);
    let summary = tempfile::NamedTempFile::new()?;
    if contender.is_rjit {
        command.arg("--summary").arg(summary.path()).args(options);
    }
    command.args(&contender.arguments).stdin(Stdio::piped()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let mut child = command
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot start {}: {error}", contender.executable.display())))?;
    input.feed(child.stdin.take().expect("standard input is piped"));
    let (status, peak_bytes) = wait(child)?;
    let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(-1);
    let seconds = start.elapsed().as_secs_f64();
    let summary = serde_json::from_reader(BufReader::new(summary)).ok();
    Ok(FinishedRun { status, seconds, summary, peak_bytes, stdout, stderr })
}

/// Reaps the child, and returns its status and its peak resident memory.
fn wait(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to locals, and we own the child, so nobody else has reaped it.
    match unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * 1024)),
    }
}

impl FinishedRun {
    /// A line's number is that in the reference.
    pub fn difference_from(
        &self,
        reference: Option<&FinishedRun>,
        ignored: &[Regex],
    ) -> io::Result<Option<Difference>> {
        let Some(reference) = reference else { return Ok(None) };
        let mut expected_lines = from_start(&reference.stdout)?;
        let mut found_lines = from_start(&self.stdout)?;
        let mut expected = Vec::new();
        let mut found = Vec::new();
        let mut line = 0;
        loop {
            line += read_compared_line(&mut expected_lines, ignored, &mut expected)?;
            read_compared_line(&mut found_lines, ignored, &mut found)?;
            if expected.is_empty() && found.is_empty() {
                break;
            }
            if expected != found {
                let same = expected.iter().zip(&found).take_while(|(a, b)| a == b).count();
                let start = same.saturating_sub(CONTEXT);
                let excerpt =
                    |text: &[u8]| String::from_utf8_lossy(&text[start..text.len().min(start + EXCERPT)]).into();
                return Ok(Some(Difference::Output { line, expected: excerpt(&expected), found: excerpt(&found) }));
            }
        }
        let expected = reference.status;
        let found = self.status;
        Ok((expected != found).then_some(Difference::Status { expected, found }))
    }

    /// The start of what the run wrote to standard error.
    pub fn error_output(&self) -> io::Result<String> {
        let mut text = Vec::new();
        from_start(&self.stderr)?.take(ERROR_EXCERPT).read_to_end(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

/// Gives how many lines it took to find one, or the end, which leaves `line` empty.
fn read_compared_line(lines: &mut impl BufRead, ignored: &[Regex], line: &mut Vec<u8>) -> io::Result<u64> {
    let mut count = 0;
    loop {
        line.clear();
        count += 1;
        lines.read_until(b'\n', line)?;
        let finds_it = |pattern: &Regex| pattern.is_match(String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']));
        if line.is_empty() || !ignored.iter().any(finds_it) {
            return Ok(count);
        }
    }
}

fn from_start(mut file: &File) -> io::Result<BufReader<&File>> {
    file.rewind()?;
    Ok(BufReader::new(file))
}
