//! Heap dumps for an operator, who is told how each one has gone.

use super::command::Outcome;
use crate::thread::Thread;
use crate::tooling::heap_dump::{self, Compression, Objects};
use std::io;
use std::path::Path;
use std::time::Instant;

/// The system's words alone, as in the library's exceptions.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" (os error").map_or(&*text, |(words, _)| words).into()
}

/// What is said first.
pub fn announcement(path: &Path) -> String {
    format!("Dumping heap to {} ...\n", path.display())
}

/// Writes a dump, and gives what is said afterwards. Scripts look for `java`'s words.
pub fn write(t: &mut Thread, path: &Path, objects: Objects, compression: Compression) -> Outcome {
    let start = Instant::now();
    let written = heap_dump::write(t, path, objects, compression)
        .map_err(|error| format!("Unable to create {}: {}", path.display(), cause(&error)))?;
    let seconds = start.elapsed().as_secs_f64();
    let mut text = format!("Heap dump file created [{} bytes in {seconds:.3} secs]\n", written.bytes);
    if written.shortened_arrays > 0 {
        text += &format!("Arrays that are too long for the format, and were cut short: {}\n", written.shortened_arrays);
    }
    Ok(text)
}

/// For a tool, which gets all of the text at the end.
pub fn on_request(t: &mut Thread, path: &Path, objects: Objects, gzip_level: Option<&str>) -> Outcome {
    let compression = match gzip_level.map(|text| (text, text.parse())) {
        None => Compression::None,
        Some((_, Ok(level @ 1..=9))) => Compression::Gzip(level),
        Some((text, _)) => return Err(format!("Compression level out of range (1-9): {text}")),
    };
    Ok(announcement(path) + &write(t, path, objects, compression)?)
}
