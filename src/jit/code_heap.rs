//! Executable memory, in blocks that are reused once their code is freed.

use parking_lot::Mutex;
use rjit_runtime::arch::direct_call::{self, HEADER_SIZE, ThreadFields};
use rjit_runtime::arch::memory;
use rjit_runtime::model::{FreeList, totals};
use rjit_runtime::options::options;
use rjit_runtime::thread::offsets;
use std::io;
use std::ops::Range;

const HEADER: [u8; HEADER_SIZE] = direct_call::header(ThreadFields {
    stack_limit: offsets::STACK_LIMIT,
    interpreter_entry: offsets::INTERPRETER_ENTRY,
});
const CHUNK: usize = 4 << 20;
/// A cache line, so that a short method lies in as few as it can.
const ALIGNMENT: usize = 64;

struct Heap {
    unused: Range<usize>,
    free: FreeList,
    /// The bytes of all blocks, in use or free.
    size: usize,
}

static HEAP: Mutex<Heap> = Mutex::new(Heap { unused: 0..0, free: FreeList::new(), size: 0 });

fn block_size(size: usize) -> usize {
    size.next_multiple_of(ALIGNMENT)
}

fn allocate(size: usize) -> io::Result<*mut u8> {
    let (size, mut heap) = (block_size(size), HEAP.lock());
    if let Some(address) = heap.free.take(size) {
        return Ok(address as *mut u8);
    }
    if options().max_code_size.is_some_and(|limit| heap.size + size > limit) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    if heap.unused.len() < size {
        let start = memory::map_code(size.max(CHUNK))?;
        heap.unused = start..start + size.max(CHUNK);
        // So much code misses in the CPU's table of pages, and is worth a few megabytes.
        if heap.size > 0 {
            memory::prefer_huge_pages(heap.unused.clone());
        }
    }
    heap.unused.start += size;
    heap.size += size;
    totals::CODE_COMMITTED.add(size);
    Ok((heap.unused.start - size) as *mut u8)
}

/// The memory of one method's code, before which lies the header that calls come through.
pub struct CodeBlock(pub Range<usize>);

impl CodeBlock {
    pub fn copy_of(code: &[u8]) -> Option<CodeBlock> {
        let header = allocate(HEADER.len() + code.len()).ok()?;
        totals::CODE_USED.add(block_size(HEADER.len() + code.len()));
        let start = header.wrapping_add(HEADER.len());
        // SAFETY: the block is ours, and large enough.
        unsafe {
            header.copy_from_nonoverlapping(HEADER.as_ptr(), HEADER.len());
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
        }
        Some(CodeBlock(start.addr()..start.addr() + code.len()))
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is ours, and is only patched once it has moved into installed code.
        unsafe { std::slice::from_raw_parts(self.0.start as *const u8, self.0.len()) }
    }

    pub fn with_header(&self) -> Range<usize> {
        self.0.start - HEADER.len()..self.0.end
    }
}

impl Drop for CodeBlock {
    fn drop(&mut self) {
        let block = self.with_header();
        totals::CODE_USED.subtract(block_size(block.len()));
        HEAP.lock().free.add(block.start, block_size(block.len()));
    }
}
