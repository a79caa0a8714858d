//! The run-time constant pool (JVMS §5.1): for each entry, the first outcome of resolving it.

use super::{Class, Field, Method, OnDemand, Root};
use crate::classfile::{ConstantPool, CpIndex};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A `LinkageError` that later attempts repeat (JVMS §5.4.3).
#[derive(Clone, Copy)]
pub struct LinkFailure {
    /// The error that the first attempt threw.
    pub error: Root,
}

/// A cell holds 0, `FAILED`, or an address whose low bits say what lies there.
#[derive(Default)]
pub struct ResolvedPool {
    cells: OnceLock<Cells>,
    failures: OnDemand<Mutex<Vec<(CpIndex, LinkFailure)>>>,
}

/// Two thirds of a pool are names, which need no cell. So the cells follow a word for each group of entries, which has a
/// bit for each entry with a cell, and above those bits the position of the group's first cell.
struct Cells(Box<[AtomicUsize]>);

const GROUP: usize = 32;

impl Cells {
    fn new(pool: &ConstantPool) -> Cells {
        let groups = pool.len().div_ceil(GROUP);
        let mut length = groups;
        let heads: SmallVec<[usize; 32]> = (0..groups)
            .map(|group| {
                let has_cell = |bit: &usize| pool.is_resolvable(CpIndex((group * GROUP + bit) as u16));
                let bits: usize = (0..GROUP).filter(has_cell).map(|bit| 1 << bit).sum();
                let head = length << GROUP | bits;
                length += bits.count_ones() as usize;
                head
            })
            .collect();
        Cells((0..length).map(|at| heads.get(at).copied().unwrap_or(0).into()).collect())
    }

    fn get(&self, index: CpIndex) -> Option<&AtomicUsize> {
        let (group, bit) = (usize::from(index.0) / GROUP, 1 << (usize::from(index.0) % GROUP));
        let heads = &self.0[..self.0.first()?.load(Ordering::Relaxed) >> GROUP];
        let head = Some(heads.get(group)?.load(Ordering::Relaxed)).filter(|head| head & bit != 0)?;
        self.0.get((head >> GROUP) + (head & (bit - 1)).count_ones() as usize)
    }
}

const CLASS: usize = 1;
const FIELD: usize = 2;
const METHOD: usize = 3;
const OBJECT: usize = 4;
const FAILED: usize = 7;

impl ResolvedPool {
    fn cell(&self, index: CpIndex) -> Option<usize> {
        Some(self.cells.get()?.get(index)?.load(Ordering::Acquire))
    }

    fn get(&self, index: CpIndex, tag: usize) -> Option<usize> {
        self.cell(index).filter(|cell| cell & 7 == tag).map(|cell| cell & !7)
    }

    pub fn allocated_bytes(&self) -> usize {
        self.cells.get().map_or(0, |cells| size_of_val(&*cells.0))
    }

    /// The first outcome stays. Returns whether this was it.
    fn set(&self, pool: &ConstantPool, index: CpIndex, cell: usize) -> bool {
        let place = self.cells.get_or_init(|| Cells::new(pool)).get(index);
        place.is_some_and(|place| place.compare_exchange(0, cell, Ordering::AcqRel, Ordering::Acquire).is_ok())
    }

    pub fn class(&self, index: CpIndex) -> Option<&'static Class> {
        // SAFETY: the tag says so, and a class keeps those that it has resolved loaded.
        self.get(index, CLASS).map(|address| unsafe { &*(address as *const Class) })
    }

    pub fn field(&self, index: CpIndex) -> Option<&'static Field> {
        // SAFETY: as in `class`.
        self.get(index, FIELD).map(|address| unsafe { &*(address as *const Field) })
    }

    pub fn method(&self, index: CpIndex) -> Option<&'static Method> {
        // SAFETY: as in `class`.
        self.get(index, METHOD).map(|address| unsafe { &*(address as *const Method) })
    }

    /// A string, method type, method handle or dynamic constant; a primitive one is boxed.
    pub fn object(&self, index: CpIndex) -> Option<Root> {
        self.get(index, OBJECT).and_then(Root::from_address)
    }

    pub fn failure(&self, index: CpIndex) -> Option<LinkFailure> {
        self.get(index, FAILED)?;
        self.failures.lock().iter().find(|(failed, _)| *failed == index).map(|(_, failure)| *failure)
    }

    pub fn set_class(&self, pool: &ConstantPool, index: CpIndex, class: &Class) {
        self.set(pool, index, std::ptr::from_ref(class) as usize | CLASS);
    }

    pub fn set_field(&self, pool: &ConstantPool, index: CpIndex, field: &Field) {
        self.set(pool, index, std::ptr::from_ref(field) as usize | FIELD);
    }

    pub fn set_method(&self, pool: &ConstantPool, index: CpIndex, method: &Method) {
        self.set(pool, index, std::ptr::from_ref(method) as usize | METHOD);
    }

    pub fn set_object(&self, pool: &ConstantPool, index: CpIndex, object: Root) {
        self.set(pool, index, object.address() | OBJECT);
    }

    /// Returns whether the failure is the entry's outcome.
    pub fn set_failure(&self, pool: &ConstantPool, index: CpIndex, failure: LinkFailure) -> bool {
        let mut failures = self.failures.lock();
        let first = self.set(pool, index, FAILED);
        if first {
            failures.push((index, failure));
        }
        first
    }
}
