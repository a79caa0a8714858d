//! C functions made at run time, each of which calls a closure.

use super::cpu::{THUNK, callback};
pub use super::handler::Handler;
use super::handler::Target;
use crate::arch::{memory, publication};
use parking_lot::Mutex;
use std::io;

const CHUNK: usize = 64 << 10;

#[repr(C)]
struct Thunk {
    code: [u8; 16],
    target: Target,
}

static FREE: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// The function's address.
pub fn new(handler: Handler) -> io::Result<usize> {
    let mut free = FREE.lock();
    if free.is_empty() {
        let start = memory::map_code(CHUNK)?;
        free.extend((start..start + CHUNK).step_by(size_of::<Thunk>()));
    }
    let address = free.pop().expect("a chunk holds many thunks");
    let target = Target { entry: callback as *const () as usize, handler: Box::into_raw(Box::new(handler)) };
    // SAFETY: the block is ours.
    unsafe { (address as *mut Thunk).write(Thunk { code: THUNK, target }) };
    // No thread has to refetch: a block has only ever held this code, and nothing has jumped to it before that.
    _ = publication::publish_code(address as *const u8, size_of::<Thunk>());
    Ok(address)
}

/// # Safety
/// The address is from [`new`], and no call to it is in progress or to come.
pub unsafe fn free(address: usize) {
    // SAFETY: by the contract.
    drop(unsafe { Box::from_raw((*(address as *const Thunk)).target.handler) });
    FREE.lock().push(address);
}
