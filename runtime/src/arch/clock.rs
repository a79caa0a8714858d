//! The system's clocks.

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A clock that cannot be read gives 0.
pub fn read_nanos(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}
