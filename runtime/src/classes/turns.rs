//! Waiting while another thread has a class to itself.

use crate::arch::futex;
use crate::thread::Thread;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

/// Changes whenever a turn ends; waiting threads sleep on it.
static ENDINGS: AtomicU32 = AtomicU32::new(0);
static WAITERS: AtomicU32 = AtomicU32::new(0);

/// Is taken before a look at the class, so that no end after that is missed.
pub(super) struct Ticket(u32);

impl Ticket {
    pub fn take() -> Ticket {
        Ticket(ENDINGS.load(SeqCst))
    }

    /// Returns once some turn has ended.
    pub fn wait(self, t: &mut Thread) {
        WAITERS.fetch_add(1, SeqCst);
        t.at_rest(|| futex::wait(&ENDINGS, self.0, None));
        WAITERS.fetch_sub(1, SeqCst);
    }
}

pub(super) fn end() {
    ENDINGS.fetch_add(1, SeqCst);
    if WAITERS.load(SeqCst) != 0 {
        futex::wake_all(&ENDINGS);
    }
}
