//! What a long run does now and then, on a thread of its own: it gives back the memory that warming up has needed, and
//! writes the cache for the runs that start meanwhile. A short run never has the thread.

use super::home::STARTED;
use crate::arch::{allocator, os_thread, own_file};
use crate::cache::{self, Entry, Folder};
use crate::classes::namespace::boot_path;
use crate::installed::{COMPILE_NANOS, COMPILER};
use crate::model::store::{self, FullChunk};
use crate::model::{Class, Owner, keys, places, totals};
use crate::thread::{Registered, Thread};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(5);
const STACK_SIZE: usize = 512 << 10;
/// The cache is written for news of a quarter of its entry's size, and after a long wait for a hundredth.
const MUCH_NEWS: u64 = 4;
const LITTLE_NEWS: u64 = 100;
const LONG_WAIT: Duration = Duration::from_secs(120);
/// Trimming holds up threads that call `malloc`, and is slow where C code has left many holes. So it may take this long in all,
/// and then one part in so many of the run.
const FIRST_TRIMMING: Duration = Duration::from_millis(150);
const TRIMMING_SHARE: u32 = 10_000;

/// Gives the time until it is due, if it is not yet.
pub fn start_when_due() -> Option<Duration> {
    static START: Once = Once::new();
    let left = PERIOD.checked_sub(STARTED.elapsed());
    if left.is_none() {
        // The program runs just as well without.
        START.call_once(|| {
            _ = Registered::new(0, None)
                .and_then(|registered| os_thread::spawn("rjit upkeep", STACK_SIZE, || registered.attach().scope(work)));
        });
    }
    left
}

/// It grows while the VM loads, unloads or compiles.
fn activity() -> u64 {
    totals::LOADED.count.get() + totals::UNLOADED.count.get() + totals::INSTALLED.get() + COMPILE_NANOS.load(Relaxed)
}

fn work(t: &mut Thread) {
    let mut last_written = Instant::now();
    let mut seen = [0; 2];
    let mut trimming = Duration::ZERO;
    loop {
        let share = if last_written.elapsed() < LONG_WAIT { MUCH_NEWS } else { LITTLE_NEWS };
        if let Some(entry) = cache::program().filter(|entry| t.natively(|| entry.has_grown_by(share))) {
            write_cache(t, entry);
            last_written = Instant::now();
        }
        // A program that has settled is left alone, but for one more round, by which the compiler has let go of its memory.
        let now = activity();
        if now != seen[0] {
            give_back(t);
            if trimming < FIRST_TRIMMING + STARTED.elapsed() / TRIMMING_SHARE {
                let start = Instant::now();
                t.natively(allocator::trim);
                trimming += start.elapsed();
            }
        }
        seen = [seen[1], now];
        t.natively(|| std::thread::sleep(PERIOD));
    }
}

fn for_each_class(t: &mut Thread, mut visit: impl FnMut(&'static Class)) {
    for key in keys::all() {
        keys::find(key).map(&mut visit);
        t.poll_if_requested();
    }
}

fn write_cache(t: &mut Thread, entry: &Entry) {
    let Some(copy) = t.natively(|| entry.interim_copy()) else { return };
    if let Some(compiler) = COMPILER.get() {
        for_each_class(t, |class| compiler.save_profiles(&copy, class));
    }
    t.natively(|| {
        places::save(&copy);
        _ = copy.write();
    });
}

fn give_back(t: &mut Thread) {
    if let Some(compiler) = COMPILER.get().filter(|_| cache::was_used()) {
        for_each_class(t, |class| compiler.forget_saved_code(class));
    }
    let stores =
        Owner::all().lock().iter().map(|owner| owner.store.full_chunks()).filter(|it| !it.is_empty()).collect();
    t.natively(|| {
        if let Some(folder) = cache::folder() {
            file_classes(folder, stores);
        }
        boot_path::release_image();
        own_file::release();
    });
}

/// Each store gets files of its own, which go when its loader does.
fn file_classes(folder: &Folder, stores: Vec<Vec<Arc<FullChunk>>>) {
    let size_of = |chunk: &Arc<FullChunk>| chunk.size() as u64;
    let mut filed: u64 = stores.iter().flatten().filter(|chunk| chunk.is_filed()).map(size_of).sum();
    for mut chunks in stores {
        chunks.iter().for_each(|chunk| chunk.release());
        chunks.retain(|chunk| !chunk.is_filed());
        let size: u64 = chunks.iter().map(size_of).sum();
        if size > 0 && filed + size <= folder.limit {
            filed += size;
            _ = folder.nameless_file().and_then(|file| store::file(&chunks, file));
        }
    }
}
