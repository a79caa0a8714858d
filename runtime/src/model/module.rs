//! Run-time modules (JVMS §5.3.6).

use super::{Root, by_address};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Never reused, so an edge to an unloaded module is harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u64);

pub struct Module {
    pub id: ModuleId,
    /// Absent for a loader's unnamed module.
    pub name: Option<String>,
    /// The `java.lang.Module`, once the library has made it.
    pub object: Root,
    pub version: OnceLock<String>,
    pub location: OnceLock<String>,
    /// An open or automatic module exports every package.
    pub open: bool,
    pub reads: Mutex<FxHashSet<ModuleId>>,
    pub reads_all_unnamed: AtomicBool,
}

by_address!(Module);

impl Module {
    pub fn new(name: Option<String>, object: Root) -> Module {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Module {
            id: ModuleId(NEXT.fetch_add(1, Ordering::Relaxed)),
            name,
            object,
            version: OnceLock::new(),
            location: OnceLock::new(),
            open: false,
            reads: Mutex::default(),
            reads_all_unnamed: false.into(),
        }
    }
}

/// Who may use a package's public classes.
#[derive(Default)]
pub struct Exports {
    pub to_all: bool,
    pub to_all_unnamed: bool,
    pub to: Vec<ModuleId>,
}

/// A package of a named module.
pub struct Package {
    pub module: &'static Module,
    pub exports: Exports,
}
