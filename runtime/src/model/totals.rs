//! Running totals of classes and compiled code, for the management beans and `jstat`.

use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub struct Total(AtomicU64);

impl Total {
    const fn new() -> Total {
        Total(AtomicU64::new(0))
    }

    pub fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Relaxed);
    }

    pub fn add_nanos(&self, time: Duration) {
        self.0.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub fn subtract(&self, amount: usize) {
        self.0.fetch_sub(amount as u64, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Classes that have a file, and the size of those files.
pub struct ClassTotal {
    pub count: Total,
    pub bytes: Total,
}

impl ClassTotal {
    pub fn add(&self, file_size: usize) {
        self.count.add(1);
        self.bytes.add(file_size);
    }
}

pub static LOADED: ClassTotal = ClassTotal { count: Total::new(), bytes: Total::new() };
pub static UNLOADED: ClassTotal = ClassTotal { count: Total::new(), bytes: Total::new() };
/// Spent on parsing class files and deriving their classes.
pub static DEFINING_NANOS: Total = Total::new();

/// Compilations, of this run or saved by an earlier one, that were put to use, and those that were out of date by then.
pub static INSTALLED: Total = Total::new();
pub static OUTDATED: Total = Total::new();
/// The bytes of the blocks that hold code, and of those and the free ones.
pub static CODE_USED: Total = Total::new();
pub static CODE_COMMITTED: Total = Total::new();

/// The compilations that were given up.
pub struct Refusals {
    pub count: u64,
    /// The last one's class and method, with a space between.
    pub last_method: String,
    pub last_was_of_loop: bool,
}

pub static REFUSALS: Mutex<Refusals> =
    Mutex::new(Refusals { count: 0, last_method: String::new(), last_was_of_loop: false });

pub fn count_refusal(method: &super::Method, osr: Option<crate::code::Pc>) {
    let last_method = String::from_utf8_lossy(&[&method.class.name[..], method.name()].join(&b' ')).into_owned();
    let mut refusals = REFUSALS.lock();
    *refusals = Refusals { count: refusals.count + 1, last_method, last_was_of_loop: osr.is_some() };
}
