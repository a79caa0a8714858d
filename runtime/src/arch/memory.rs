//! Address space. Pages cost nothing until they are touched.

use super::labels::{Label, Purpose};
use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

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
    match map_data(Placement::At(range.start), range.len()).map(|start| Mapping(start..start + range.len(), None)) {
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

/// Gives the whole pages inside `range` back to the system. They read as zero afterwards, or as the file that is mapped.
///
/// # Safety
/// The range is anonymous memory whose contents nobody needs, or a read-only mapping of a file.
pub unsafe fn release(range: Range<usize>) {
    advise(range, Advice::LinuxDontNeed);
}

/// The pages in `range` that a file has too stop being resident, until they are read again. The others stay, such as those in
/// which a debugger has put a breakpoint.
///
/// # Safety
/// The range is not writable.
pub unsafe fn release_clean(range: Range<usize>) -> io::Result<()> {
    const OF_FILE: u64 = 1 << 61;
    let page = page_size();
    let pages = range.start.div_ceil(page)..range.end / page;
    let mut entries = vec![0; 8 * pages.len()];
    File::open("/proc/self/pagemap")?.read_exact_at(&mut entries, 8 * pages.start as u64)?;
    let is_clean = |entry: &[u8; 8]| u64::from_ne_bytes(*entry) & OF_FILE != 0;
    let mut start = pages.start * page;
    for run in entries.as_chunks().0.chunk_by(|a, b| is_clean(a) == is_clean(b)) {
        let end = start + run.len() * page;
        if is_clean(&run[0]) {
            advise(start..end, Advice::LinuxDontNeed);
        }
        start = end;
    }
    Ok(())
}

/// Asks for huge pages, which fault in faster where most of the range will be used.
pub fn prefer_huge_pages(range: Range<usize>) {
    advise(range, Advice::LinuxHugepage);
}

/// Zeroed memory anywhere, unmapped on drop.
pub struct Mapping(Range<usize>, Option<Label>);

impl Mapping {
    pub fn new(length: usize) -> io::Result<Mapping> {
        let length = length.max(1);
        let start = map_data(Placement::Anywhere, length)?;
        Ok(Mapping(start..start + length, None))
    }

    pub fn labelled(mut self, purpose: Purpose) -> Mapping {
        self.1 = Some(Label::new(self.range(), purpose));
        self
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }

    /// The memory as a table of the collector that fills from its start, for the life of the process. All but the start is on huge pages, since
    /// a large table is read at random.
    ///
    /// # Safety
    /// Zeroes are a value of `T`.
    pub unsafe fn into_table<T>(self) -> &'static [T] {
        const SMALL: usize = 2 << 20;
        prefer_huge_pages(self.0.start + SMALL..self.0.end);
        let mapping = std::mem::ManuallyDrop::new(self.labelled(Purpose::CollectorTables));
        // SAFETY: the mapping is aligned to a page and zeroed, and is never unmapped.
        unsafe { std::slice::from_raw_parts(mapping.as_ptr(), mapping.0.len() / size_of::<T>()) }
    }

    pub fn as_ptr<T>(&self) -> *mut T {
        self.0.start as *mut T
    }

    /// # Safety
    /// Nothing writes to the memory meanwhile.
    pub unsafe fn append_to(&self, file: &File) -> io::Result<()> {
        // SAFETY: the memory is mapped. It may hold padding, so it cannot be a slice.
        let written = unsafe { libc::write(file.as_raw_fd(), self.as_ptr(), self.0.len()) };
        if written == self.0.len() as isize { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
    }

    /// Puts a part of a file in the memory's place, while other threads may be reading that.
    ///
    /// # Safety
    /// The two have the same contents, and nothing writes to either again.
    pub unsafe fn replace_with(&self, file: &File, offset: u64) -> io::Result<()> {
        let length = self.0.len();
        // SAFETY: a fresh mapping replaces nothing. It is made elsewhere, since failing in place could leave a hole.
        let start = unsafe { mm::mmap(std::ptr::null_mut(), length, ProtFlags::READ, MapFlags::SHARED, file, offset) }?;
        let fresh = Mapping(start.addr()..start.addr() + length, None);
        // SAFETY: by the contract, readers see no change.
        unsafe { mm::mremap_fixed(start, length, length, MremapFlags::MAYMOVE, self.as_ptr()) }?;
        std::mem::forget(fresh);
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.1 = None;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_differs_from_its_file_is_not_released() {
        let (page, file) = (page_size(), tempfile::tempfile().unwrap());
        file.write_all_at(&vec![1; 3 * page], 0).unwrap();
        // SAFETY: nobody else has the file.
        let mut bytes = unsafe { memmap2::MmapOptions::new().map_copy(&file) }.unwrap();
        bytes[page] = bytes[0] + bytes[2 * page];
        let bytes = bytes.make_read_only().unwrap();
        // SAFETY: it has just been protected.
        _ = unsafe { release_clean(bytes.as_ptr().addr()..bytes.as_ptr().addr() + 3 * page) };
        assert_eq!([0, 1, 2].map(|index| std::hint::black_box(&bytes)[index * page]), [1, 2, 1]);
    }
}
