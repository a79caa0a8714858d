//! What the operator has asked for when the heap or the metaspace runs out.

use super::commands;
use super::report::report;
use crate::heap;
use crate::jdk::diagnostics::dumps;
use crate::library::errors;
use crate::options::options;
use crate::services::{exit, java_threads};
use crate::thread::notices::{Notice, Resource};
use crate::thread::{Pending, Thread};
use crate::tooling::heap_dump::{Compression, Objects};
use crate::tooling::manageable::Manageable;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

/// A lack of threads or of C memory does not count, and neither does an error that Java code makes.
const CAUSES: [&str; 4] = [heap::HEAP_FULL, heap::ARRAY_TOO_LONG, heap::METASPACE_FULL, heap::CLASS_SPACE_FULL];

/// Of `-XX:+ExitOnOutOfMemoryError`.
const EXIT_STATUS: i32 = 3;

/// For an exception that the VM is about to throw.
pub fn tell_agents(t: &mut Thread, pending: &Pending) {
    let resource = match pending.message().filter(|_| pending.class == errors::OUT_OF_MEMORY.name()) {
        Some(heap::HEAP_FULL) => Resource::Heap,
        Some(message) if message == java_threads::refusal() => Resource::Threads,
        Some(message) if CAUSES.contains(&message) => Resource::Other,
        _ => return,
    };
    let message = pending.message().unwrap_or_default();
    if let Some(look) = heap::ON_SHORTAGE.get() {
        look(t, message);
    }
    t.post(Notice::ResourceExhausted(resource, message));
}

/// Looks at an exception that the VM is about to throw.
pub fn notice(t: &mut Thread, pending: &Pending) {
    static COMMANDS_RAN: AtomicBool = AtomicBool::new(false);
    let cause =
        pending.message().filter(|cause| pending.class == errors::OUT_OF_MEMORY.name() && CAUSES.contains(cause));
    let Some(cause) = cause else { return };
    if Manageable::HeapDumpOnOutOfMemoryError.is_on() {
        dump_heap(t, cause);
    }
    let actions = &options().on_out_of_memory;
    let console = options().console;
    if actions.commands.is_empty() && !actions.crash && !actions.exit {
        return;
    }
    // The program gets no further while the commands look at it or end it.
    t.stop_the_world(|_| {
        let have_run = COMMANDS_RAN.swap(true, Ordering::Relaxed);
        if !actions.commands.is_empty() && !have_run {
            console.print(&format!("#\n# java.lang.OutOfMemoryError: {cause}\n"));
            commands::run("OnOutOfMemoryError", &actions.commands);
        }
    });
    if actions.crash || actions.exit {
        // Other threads run out too, and only one has the last word.
        static ENDING: AtomicBool = AtomicBool::new(false);
        let is_another_ending = ENDING.swap(true, Ordering::Relaxed);
        if is_another_ending {
            loop {
                t.natively(std::thread::park);
            }
        }
    }
    if actions.crash {
        console.print(&format!("Aborting due to java.lang.OutOfMemoryError: {cause}\n"));
        report(&format!("OutOfMemory encountered: {cause}"), None);
    }
    if actions.exit {
        console.print(&format!("Terminating due to java.lang.OutOfMemoryError: {cause}\n"));
        exit::halt(EXIT_STATUS);
    }
}

/// Only the first error is dumped. Other threads that run out meanwhile wait, so that none ends the process under it.
fn dump_heap(t: &mut Thread, cause: &str) {
    static HAS_DUMPED: Mutex<bool> = Mutex::new(false);
    let mut has_dumped = t.lock_natively(&HAS_DUMPED);
    if std::mem::replace(&mut *has_dumped, true) {
        return;
    }
    let mut path = PathBuf::from(commands::with_process_id(&Manageable::HeapDumpPath.text()));
    let (compression, ending) = match Manageable::HeapDumpGzipLevel.number() {
        0 => (Compression::None, "hprof"),
        level => (Compression::Gzip(level), "hprof.gz"),
    };
    if path.as_os_str().is_empty() || path.is_dir() {
        path.push(format!("java_pid{}.{ending}", std::process::id()));
    }
    let console = options().console;
    console.print(&format!("java.lang.OutOfMemoryError: {cause}\n{}", dumps::announcement(&path)));
    console.print(&dumps::write(t, &path, Objects::All, compression).unwrap_or_else(|failure| failure + "\n"));
}
