//! The C library's `malloc`, which the VM shares with the program's native code.

use super::limits;
use super::memory::prefer_huge_pages;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const PADDING: usize = 8 << 20;

static IS_PADDED: AtomicBool = AtomicBool::new(false);

fn set(option: i32, value: usize) {
    // SAFETY: a setting.
    unsafe { libc::mallopt(option, value as i32) };
}

pub fn tune() {
    // Otherwise a thread's C heap grows by a system call for each page or two. Under a limit, the padding would count.
    if limits::mappable_memory().is_none() {
        set(libc::M_TOP_PAD, PADDING);
        IS_PADDED.store(true, Relaxed);
    }
    // Each arena reserves 64 MB, and a few threads would leave nothing for the heap.
    if let Some(limit) = limits::address_space()
        && std::env::var_os("MALLOC_ARENA_MAX").is_none()
    {
        set(libc::M_ARENA_MAX, (limit >> 30).clamp(1, 16));
    }
}

/// Moves this thread's next allocations onto a huge page. Booting fills one, and its 512 faults are a tenth of a short run.
pub fn allocate_from_huge_page() {
    const SIZE: usize = 2 << 20;
    // Too large for the allocator's lists of small blocks, so it comes from the top of the thread's heap.
    let probe = black_box(vec![1u8; 4096].leak()).as_ptr_range().end.addr();
    let start = probe.next_multiple_of(SIZE);
    prefer_huge_pages(start..start + SIZE);
    // The gap is never touched.
    std::mem::forget(black_box(Vec::<u8>::with_capacity(start - probe)));
}

/// Gives the free pages between the blocks of every arena back to the system.
pub fn trim() {
    // SAFETY: it touches only what is free.
    unsafe { libc::malloc_trim(0) };
}

/// Gives back the free end of this thread's arena, which `trim` does not reach.
pub fn trim_own_arena() {
    /// Freeing a block of 64 KB or more shrinks its arena, and one below 128 KB comes from the arena.
    const PROBE: usize = 96 << 10;
    if IS_PADDED.load(Relaxed) {
        set(libc::M_TOP_PAD, 0);
        drop(black_box(Vec::<u8>::with_capacity(PROBE)));
        set(libc::M_TOP_PAD, PADDING);
    }
}
