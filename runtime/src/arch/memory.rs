//! Address space. Pages cost nothing until they are touched.

use super::limits;
use rustix::mm::{self, Advice, MapFlags, ProtFlags};
use std::io;
use std::ops::Range;

pub fn page_size() -> usize {
    // SAFETY: a query.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Where a new mapping goes.
enum Placement {
    Anywhere,
    /// At this address, unless something is there. An old kernel takes it as a hint.
    At(usize),
}

fn map_data(placement: Placement, length: usize) -> io::Result<usize> {
    let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
    let (address, flags) = match placement {
        Placement::Anywhere => (0, flags),
        Placement::At(address) => (address, flags | MapFlags::FIXED_NOREPLACE),
    };
    // SAFETY: without `FIXED`, no existing mapping is replaced.
    let start = unsafe { mm::mmap_anonymous(address as *mut _, length, ProtFlags::READ | ProtFlags::WRITE, flags) }?;
    Ok(start as usize)
}

/// Maps zeroed memory at exactly `range`, for the life of the process.
pub(super) fn reserve_at(range: Range<usize>) -> io::Result<()> {
    map_at(range).map(std::mem::forget)
}

fn map_at(range: Range<usize>) -> io::Result<Mapping> {
    match map_data(Placement::At(range.start), range.len()).map(|start| Mapping(start..start + range.len())) {
        Ok(mapping) if mapping.0 == range => Ok(mapping),
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => {
            let message = format!("the process already uses addresses between {:#x} and {:#x}", range.start, range.end);
            Err(io::Error::new(io::ErrorKind::AddrInUse, message))
        }
    }
}

pub fn is_unmapped(range: Range<usize>) -> bool {
    !map_at(range).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
}

fn advise(range: Range<usize>, advice: Advice) {
    let page = page_size();
    let (start, end) = (range.start.next_multiple_of(page), range.end / page * page);
    if start < end {
        // SAFETY: the callers' contracts cover what the advice does to the contents.
        _ = unsafe { mm::madvise(start as *mut _, end - start, advice) };
    }
}

/// Gives the whole pages inside `range` back to the system. They read as zero afterwards.
///
/// # Safety
/// The range is anonymous memory whose contents nobody needs.
pub unsafe fn release(range: Range<usize>) {
    advise(range, Advice::LinuxDontNeed);
}

/// Asks for huge pages, which fault in faster where most of the range will be used.
pub fn prefer_huge_pages(range: Range<usize>) {
    advise(range, Advice::LinuxHugepage);
}

/// Zeroed memory anywhere, unmapped on drop.
pub struct Mapping(Range<usize>);

impl Mapping {
    pub fn new(length: usize) -> io::Result<Mapping> {
        let length = length.max(1);
        let start = map_data(Placement::Anywhere, length)?;
        Ok(Mapping(start..start + length))
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }

    /// The memory as a table that fills from its start, for the life of the process. All but the start is on huge pages, since
    /// a large table is read at random.
    ///
    /// # Safety
    /// Zeroes are a value of `T`.
    pub unsafe fn into_table<T>(self) -> &'static [T] {
        const SMALL: usize = 2 << 20;
        prefer_huge_pages(self.0.start + SMALL..self.0.end);
        let mapping = std::mem::ManuallyDrop::new(self);
        // SAFETY: the mapping is aligned to a page and zeroed, and is never unmapped.
        unsafe { std::slice::from_raw_parts(mapping.as_ptr(), mapping.0.len() / size_of::<T>()) }
    }

    pub fn as_ptr<T>(&self) -> *mut T {
        self.0.start as *mut T
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        _ = unsafe { mm::munmap(self.as_ptr(), self.0.len()) };
    }
}

/// The lowest usable address of the calling thread's stack, and the one past its highest.
pub fn current_stack() -> Range<usize> {
    // SAFETY: the attributes are filled before they are read, and destroyed after.
    unsafe {
        let mut attributes = std::mem::zeroed();
        let (mut low, mut size) = (std::ptr::null_mut(), 0);
        libc::pthread_getattr_np(libc::pthread_self(), &mut attributes);
        libc::pthread_attr_getstack(&attributes, &mut low, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        let end = low as usize + size;
        // Under `ulimit -s unlimited`, a host's first thread has all the free addresses below it.
        let is_endless = size > 4 << 30;
        (if is_endless { end - (64 << 20) } else { low as usize })..end
    }
}

/// Fresh memory for machine code, which is never unmapped.
pub fn map_code(length: usize) -> io::Result<usize> {
    let protection = ProtFlags::READ | ProtFlags::WRITE | ProtFlags::EXEC;
    // SAFETY: a fresh mapping replaces nothing.
    let start = unsafe { mm::mmap_anonymous(std::ptr::null_mut(), length, protection, MapFlags::PRIVATE) }?;
    Ok(start as usize)
}

pub fn tune_allocator() {
    let set = |option: i32, value: usize| {
        // SAFETY: a setting.
        unsafe { libc::mallopt(option, value as i32) };
    };
    // Otherwise a thread's C heap grows by a system call for each page or two. Under a limit, the padding would count.
    if limits::mappable_memory().is_none() {
        set(libc::M_TOP_PAD, 8 << 20);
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
    let probe = std::hint::black_box(vec![1u8; 4096].leak()).as_ptr_range().end.addr();
    let start = probe.next_multiple_of(SIZE);
    prefer_huge_pages(start..start + SIZE);
    // The gap is never touched.
    std::mem::forget(std::hint::black_box(Vec::<u8>::with_capacity(start - probe)));
}
