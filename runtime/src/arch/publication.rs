//! Making new machine code visible to every core's instruction fetch.

#[cfg(target_arch = "aarch64")]
pub(super) use cpu::flush_code;
pub use cpu::{publish_code, refetch_code};

/// How far `publish_code` has got.
#[derive(PartialEq, Eq)]
#[must_use]
pub enum Publication {
    Complete,
    /// The kernel would not interrupt the other cores. Each thread must call `refetch_code` before it runs the code.
    AwaitsRefetch,
}

/// This CPU does it by itself.
#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::Publication;

    pub fn publish_code(_start: *const u8, _length: usize) -> Publication {
        Publication::Complete
    }

    #[inline(always)]
    pub fn refetch_code() {}
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use super::Publication;
    use rustix::thread::{MembarrierCommand, membarrier};
    use std::arch::asm;
    use std::sync::atomic::{AtomicBool, Ordering};

    static LACKS_MEMBARRIER: AtomicBool = AtomicBool::new(false);

    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }

    /// Other cores may go on running what they have fetched already.
    pub fn flush_code(start: *const u8, length: usize) {
        // SAFETY: cache maintenance changes no memory.
        unsafe { __clear_cache(start, start.wrapping_add(length)) };
    }

    pub fn publish_code(start: *const u8, length: usize) -> Publication {
        flush_code(start, length);
        if interrupt_other_cores().is_ok() {
            return Publication::Complete;
        }
        LACKS_MEMBARRIER.store(true, Ordering::Relaxed);
        Publication::AwaitsRefetch
    }

    /// Makes them drop what they have fetched. The kernel refuses until the process has registered.
    fn interrupt_other_cores() -> rustix::io::Result<()> {
        if membarrier(MembarrierCommand::PrivateExpeditedSyncCore).is_ok() {
            return Ok(());
        }
        membarrier(MembarrierCommand::RegisterPrivateExpeditedSyncCore)?;
        membarrier(MembarrierCommand::PrivateExpeditedSyncCore)
    }

    /// Drops the instructions that this core has fetched ahead.
    #[inline(always)]
    pub fn refetch_code() {
        if LACKS_MEMBARRIER.load(Ordering::Relaxed) {
            // SAFETY: a barrier.
            unsafe { asm!("isb", options(nostack, preserves_flags)) };
        }
    }
}
