//! Sleeping on a word.

use rustix::thread::futex::{self, Flags, Timespec};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Sleeps while `word` holds `expected`, for at most `timeout`. It may return for no reason.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let timeout = timeout.map(|timeout| Timespec {
        tv_sec: timeout.as_secs().min(i32::MAX as u64) as i64,
        tv_nsec: timeout.subsec_nanos().into(),
    });
    _ = futex::wait(word, Flags::PRIVATE, expected, timeout.as_ref());
}

pub fn wake_all(word: &AtomicU32) {
    // The kernel reads the count as signed.
    const ALL: u32 = i32::MAX as u32;
    _ = futex::wake(word, Flags::PRIVATE, ALL);
}
