//! Executable memory, in blocks that are reused once their code is freed.

use parking_lot::Mutex;
use rjit_runtime::model::FreeList;
use rjit_runtime::options::options;
use std::io;
use std::ops::Range;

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
    FreeList::block_size(size, ALIGNMENT)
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
        let start = rjit_runtime::arch::memory::map_code(size.max(CHUNK))?;
        heap.unused = start..start + size.max(CHUNK);
    }
    heap.unused.start += size;
    heap.size += size;
    Ok((heap.unused.start - size) as *mut u8)
}

/// The memory of one method.
pub struct CodeBlock(pub Range<usize>);

impl CodeBlock {
    pub fn copy_of(code: &[u8]) -> Option<CodeBlock> {
        let start = allocate(code.len()).ok()?;
        // SAFETY: the block is ours, and large enough.
        unsafe { start.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        Some(CodeBlock(start.addr()..start.addr() + code.len()))
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is ours, and code is never patched.
        unsafe { std::slice::from_raw_parts(self.0.start as *const u8, self.0.len()) }
    }
}

impl Drop for CodeBlock {
    fn drop(&mut self) {
        HEAP.lock().free.add(self.0.start, block_size(self.0.len()));
    }
}
