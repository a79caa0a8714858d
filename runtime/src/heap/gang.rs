//! The threads that help in a pause. They are started when a pause first calls them, and are unknown to Java.

use super::sync::{SPINS, spin_loop};
use crate::arch::os_thread;
use parking_lot::{Condvar, Mutex, MutexGuard};

const STACK_SIZE: usize = 256 << 10;

type Job<'j> = &'j (dyn Fn() + Sync);

struct Gang {
    job: Option<Job<'static>>,
    /// How many more threads may take up the job.
    places: usize,
    working: usize,
    started: usize,
}

static GANG: Mutex<Gang> = Mutex::new(Gang { job: None, places: 0, working: 0, started: 0 });
static CALLED: Condvar = Condvar::new();
static FINISHED: Condvar = Condvar::new();

pub fn has_started() -> bool {
    GANG.lock().started > 0
}

/// A job that other threads can be called to.
pub struct Helpers<'j> {
    count: usize,
    job: Job<'j>,
}

impl<'j> Helpers<'j> {
    /// # Safety
    /// The result is dropped, not forgotten, and no other exists meanwhile.
    pub unsafe fn new(count: usize, job: Job<'j>) -> Helpers<'j> {
        Helpers { count, job }
    }

    pub fn call(&self) {
        let mut gang = GANG.lock();
        // SAFETY: no thread has the job once `self` is dropped.
        gang.job = Some(unsafe { std::mem::transmute::<Job, Job<'static>>(self.job) });
        gang.places = self.count;
        // If the system refuses a thread, the others do its share.
        while gang.started < self.count && os_thread::spawn("rjit gc helper", STACK_SIZE, serve).is_ok() {
            gang.started += 1;
        }
        CALLED.notify_all();
    }

    /// Waits for those that have begun the job, and lets no more begin.
    pub fn dismiss(&self) {
        let mut gang = GANG.lock();
        gang.job = None;
        // They are about to return, which is sooner than this thread could sleep and wake.
        for _ in 0..SPINS {
            if gang.working == 0 {
                return;
            }
            MutexGuard::unlocked(&mut gang, spin_loop);
        }
        FINISHED.wait_while(&mut gang, |gang| gang.working > 0);
    }
}

impl Drop for Helpers<'_> {
    fn drop(&mut self) {
        self.dismiss();
    }
}

fn serve() {
    let mut gang = GANG.lock();
    loop {
        let Some(job) = gang.job.filter(|_| gang.places > 0) else {
            CALLED.wait(&mut gang);
            continue;
        };
        gang.places -= 1;
        gang.working += 1;
        MutexGuard::unlocked(&mut gang, job);
        gang.working -= 1;
        FINISHED.notify_one();
    }
}
