//! Running totals of classes and compiled code, for the management beans and `jstat`.

use super::Body;
use crate::code::Pc;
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

/// What `jstat` shows of one compilation. It holds its method's name, since the class may be unloaded. A reader copies it, so
/// that no installation waits for the counters' file.
#[derive(Clone)]
pub struct Compilation {
    /// The class and the method, with a space between, as far as they fit.
    pub method: [u8; 160],
    /// 1 for a whole method, 2 for an entry at a loop, and 0 before the first compilation.
    pub kind: u64,
    pub bytecode_size: usize,
}

impl Compilation {
    const NONE: Compilation = Compilation { method: [0; _], kind: 0, bytecode_size: 0 };

    fn of(Body { method, definition, .. }: &Body, osr: Option<Pc>) -> Compilation {
        let mut name = [&method.class.name[..], b" ", method.name()].into_iter().flatten().copied();
        let code = method.member_in(definition).code(&definition.file.pool);
        Compilation {
            method: std::array::from_fn(|_| name.next().unwrap_or(0)),
            kind: if osr.is_some() { 2 } else { 1 },
            bytecode_size: code.map_or(0, |code| code.bytecode.len()),
        }
    }
}

/// The compilations that were given up.
pub static REFUSED: Total = Total::new();
pub static LAST_REFUSED: Mutex<Compilation> = Mutex::new(Compilation::NONE);
pub static LAST_INSTALLED: Mutex<Compilation> = Mutex::new(Compilation::NONE);

pub fn count_refusal(body: &Body, osr: Option<Pc>) {
    REFUSED.add(1);
    *LAST_REFUSED.lock() = Compilation::of(body, osr);
}

pub fn count_installation(body: &Body, osr: Option<Pc>) {
    INSTALLED.add(1);
    *LAST_INSTALLED.lock() = Compilation::of(body, osr);
}
