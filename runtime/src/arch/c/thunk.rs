//! C functions made at run time, each of which calls a closure.

use super::{Registers, THUNK, callback};
use parking_lot::Mutex;
use std::io;

/// Takes the argument registers, which it overwrites with the results, and the arguments on the stack.
pub type Handler = Box<dyn Fn(&mut Registers, *const u64) + Send + Sync>;

const CHUNK: usize = 64 << 10;

#[repr(C)]
struct Thunk {
    code: [u8; 16],
    data: Data,
}

#[repr(C)]
pub(super) struct Data {
    entry: usize,
    handler: *mut Handler,
}

static FREE: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// The function's address.
pub fn new(handler: Handler) -> io::Result<usize> {
    let mut free = FREE.lock();
    if free.is_empty() {
        let start = crate::arch::memory::map_code(CHUNK)?;
        free.extend((start..start + CHUNK).step_by(size_of::<Thunk>()));
    }
    let address = free.pop().expect("a chunk holds many thunks");
    let data = Data { entry: callback as *const () as usize, handler: Box::into_raw(Box::new(handler)) };
    // SAFETY: the block is ours.
    unsafe { (address as *mut Thunk).write(Thunk { code: THUNK, data }) };
    // No thread has to refetch: a block has only ever held this code, and nothing has jumped to it before that.
    _ = crate::arch::publish_code(address as *const u8, size_of::<Thunk>());
    Ok(address)
}

/// # Safety
/// The address is from [`new`], and no call to it is in progress or to come.
pub unsafe fn free(address: usize) {
    // SAFETY: by the contract.
    drop(unsafe { Box::from_raw((*(address as *const Thunk)).data.handler) });
    FREE.lock().push(address);
}

pub(super) extern "C" fn called(data: &Data, registers: &mut Registers, stack: *const u64) {
    // SAFETY: the thunk has not been freed.
    unsafe { (*data.handler)(registers, stack) }
}
