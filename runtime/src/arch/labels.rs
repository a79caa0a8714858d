//! What ranges of addresses are for, where the system's list of mappings does not tell.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    JavaHeap,
    CollectorTables,
    ClassFiles,
    Stack,
}

/// By start, with the end.
static LABELS: Mutex<BTreeMap<usize, (usize, Purpose)>> = Mutex::new(BTreeMap::new());

/// Holds until it is dropped, which comes before the range is unmapped.
pub struct Label(usize);

impl Label {
    pub fn new(range: Range<usize>, purpose: Purpose) -> Label {
        LABELS.lock().insert(range.start, (range.end, purpose));
        Label(range.start)
    }

    /// For the life of the process.
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Label {
    fn drop(&mut self) {
        LABELS.lock().remove(&self.0);
    }
}

/// In the order of their addresses.
pub fn all() -> Vec<(Range<usize>, Purpose)> {
    LABELS.lock().iter().map(|(&start, &(end, purpose))| (start..end, purpose)).collect()
}
