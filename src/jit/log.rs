//! What the compiler tells people and profilers.

use rjit_runtime::arch::direct_call::HEADER_SIZE;
use rjit_runtime::classfile::mutf8;
use rjit_runtime::model::Method;
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::model::event::Event;
use std::io::Write;
use std::ops::Range;

/// As `--compile-only` and the logs name a method.
pub fn name(method: &Method) -> String {
    format!("{}::{}", method.class, mutf8::to_string(method.name()))
}

pub fn print(event: &Event) {
    let line = match *event {
        Event::Compiled { method, osr, cached, purpose, code_size, time, .. } => {
            let origin = if cached { Some("from the cache") } else { purpose };
            let origin = origin.map(|origin| format!(", {origin}")).unwrap_or_default();
            let entry = osr.map(|bci| format!(" at loop {}", bci.0)).unwrap_or_default();
            format!("compiled {}{entry} ({code_size} bytes, {} us{origin})\n", name(method), time.as_micros())
        }
        Event::NotCompiled { method, reason } => format!("not compiling {}: {reason}\n", name(method)),
        Event::Deoptimised { method, at, bci, reason } => {
            format!("deoptimised {} at {}@{}: {reason}\n", name(method), name(at), bci.0)
        }
        _ => return,
    };
    eprint!("{line}");
}

/// A crash and a broken belief announce their exits too.
pub fn print_seed_on_failure(event: &Event, seed: u64) {
    if matches!(event, Event::Exit { status: 1.. }) {
        eprintln!("rjit: this run had --vary-compiler={seed}");
    }
}

pub fn add_to_perf_map(code: &CompiledCode) {
    name_for_perf(code.range.start - HEADER_SIZE..code.range.end, &name(code.body.method));
}

pub fn name_for_perf(code: Range<usize>, name: &str) {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {:x} {name}\n", code.start, code.len());
    let opened = std::fs::File::options().create(true).append(true).open(&path);
    if let Err(error) = opened.and_then(|mut map| map.write_all(line.as_bytes())) {
        eprintln!("rjit: cannot write {path}: {error}");
    }
}
