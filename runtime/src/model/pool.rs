//! The run-time constant pool (JVMS §5.1): for each entry, the first outcome of resolving it.

use super::{Class, Field, Method, OnDemand, Root};
use crate::classfile::{ConstantPool, CpIndex};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// A `LinkageError` that later attempts repeat (JVMS §5.4.3).
#[derive(Clone, Copy)]
pub struct LinkFailure {
    /// The error that the first attempt threw.
    pub error: Root,
}

/// A cell holds 0, `FAILED`, or an address whose low bits say what lies there. A field's own address is too long, so its entry
/// has that of its class, and a second cell for its index.
#[derive(Default)]
pub struct ResolvedPool {
    cells: OnceLock<Cells>,
    failures: OnDemand<Mutex<Vec<(CpIndex, LinkFailure)>>>,
}

/// Two thirds of a pool are names, which need no cell. So the cells follow a head for each group of entries: the position of
/// the group's first cell, a bit for each entry with a cell, and a bit for each with two.
struct Cells(Box<[AtomicU32]>);

const GROUP: usize = 32;
const HEAD: usize = 3;

impl Cells {
    fn new(pool: &ConstantPool) -> Cells {
        let groups = pool.len().div_ceil(GROUP);
        let mut length = (HEAD * groups) as u32;
        let mut heads = SmallVec::<[u32; 32 * HEAD]>::new();
        for group in 0..groups {
            let (mut cells, mut pairs) = (0u32, 0u32);
            for bit in 0..GROUP {
                let index = CpIndex((group * GROUP + bit) as u16);
                cells |= u32::from(pool.is_resolvable(index)) << bit;
                pairs |= u32::from(pool.is_field(index)) << bit;
            }
            heads.extend([length, cells, pairs]);
            length += cells.count_ones() + pairs.count_ones();
        }
        Cells((0..length as usize).map(|at| heads.get(at).copied().unwrap_or(0).into()).collect())
    }

    /// Those of one entry.
    fn get(&self, index: CpIndex) -> Option<&[AtomicU32]> {
        let (group, bit) = (usize::from(index.0) / GROUP, 1 << (usize::from(index.0) % GROUP));
        let (heads, _) = self.0[..self.0.first()?.load(Ordering::Relaxed) as usize].as_chunks::<HEAD>();
        let [first, cells, pairs] = heads.get(group)?.each_ref().map(|word| word.load(Ordering::Relaxed));
        let count = |among: u32| ((cells & among).count_ones() + (pairs & among).count_ones()) as usize;
        Some(&self.0[first as usize + count(bit - 1)..][..count(bit)])
    }
}

const CLASS: u32 = 1;
const FIELD: u32 = 2;
const METHOD: u32 = 3;
const OBJECT: u32 = 4;
const FAILED: u32 = 7;

impl ResolvedPool {
    /// The address, and the entry's further cells.
    fn get(&self, index: CpIndex, tag: u32) -> Option<(u32, &[AtomicU32])> {
        let (first, rest) = self.cells.get()?.get(index)?.split_first()?;
        let cell = first.load(Ordering::Acquire);
        (cell & 7 == tag).then_some((cell & !7, rest))
    }

    fn cells(&self, pool: &ConstantPool, index: CpIndex) -> &[AtomicU32] {
        self.cells.get_or_init(|| Cells::new(pool)).get(index).unwrap_or_default()
    }

    pub fn allocated_bytes(&self) -> usize {
        self.cells.get().map_or(0, |cells| size_of_val(&*cells.0))
    }

    /// The first outcome stays. Returns whether this was it.
    fn set(&self, pool: &ConstantPool, index: CpIndex, cell: u32) -> bool {
        let place = self.cells(pool, index).first();
        place.is_some_and(|place| place.compare_exchange(0, cell, Ordering::AcqRel, Ordering::Acquire).is_ok())
    }

    pub fn class(&self, index: CpIndex) -> Option<&'static Class> {
        // SAFETY: the tag says so, and a class keeps those that it has resolved loaded.
        self.get(index, CLASS).map(|(id, _)| unsafe { Class::from_id(id) })
    }

    pub fn field(&self, index: CpIndex) -> Option<&'static Field> {
        let (class, rest) = self.get(index, FIELD)?;
        // SAFETY: as in `class`.
        Some(&unsafe { Class::from_id(class) }.fields[rest[0].load(Ordering::Relaxed) as usize])
    }

    pub fn method(&self, index: CpIndex) -> Option<&'static Method> {
        // SAFETY: as in `class`.
        self.get(index, METHOD).map(|(id, _)| unsafe { Method::from_id(id) })
    }

    /// A string, method type, method handle or dynamic constant; a primitive one is boxed.
    pub fn object(&self, index: CpIndex) -> Option<Root> {
        self.get(index, OBJECT).and_then(|(address, _)| Root::from_address(address as usize))
    }

    pub fn failure(&self, index: CpIndex) -> Option<LinkFailure> {
        self.get(index, FAILED)?;
        self.failures.lock().iter().find(|(failed, _)| *failed == index).map(|(_, failure)| *failure)
    }

    pub fn set_class(&self, pool: &ConstantPool, index: CpIndex, class: &Class) {
        self.set(pool, index, class.id() | CLASS);
    }

    pub fn set_field(&self, pool: &ConstantPool, index: CpIndex, field: &Field) {
        // Threads that race here have looked in the same class, and found the same field.
        self.cells(pool, index)[1].store(field.index.into(), Ordering::Relaxed);
        self.set(pool, index, field.class.id() | FIELD);
    }

    pub fn set_method(&self, pool: &ConstantPool, index: CpIndex, method: &Method) {
        self.set(pool, index, method.id() | METHOD);
    }

    pub fn set_object(&self, pool: &ConstantPool, index: CpIndex, object: Root) {
        self.set(pool, index, object.address() as u32 | OBJECT);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classfile::writer::ClassWriter;
    use crate::classfile::{ParseOptions, access, opcode, parse};
    use crate::library::Jdk;

    #[test]
    fn each_entry_has_its_own_cells() {
        let mut writer = ClassWriter::default();
        for _ in 0..40 {
            writer.member(opcode::GETSTATIC, b"A", b"field", b"I").member(opcode::INVOKESTATIC, b"A", b"call", b"()V");
            writer.string(b"text");
        }
        writer.method(access::STATIC, b"call", b"()V");
        let bytes = writer.finish(b"A", None);
        let options = ParseOptions { name: None, jdk: Jdk::of(17).unwrap(), preview: false, trusted: true };
        let pool = parse(&bytes, &options).unwrap().pool;
        let cells = Cells::new(&pool);
        let mut rest = &cells.0[HEAD * pool.len().div_ceil(GROUP)..];
        for index in (0..=u16::MAX).map(CpIndex) {
            let own = cells.get(index).unwrap_or_default();
            assert_eq!(own.len(), usize::from(pool.is_resolvable(index)) + usize::from(pool.is_field(index)));
            assert!(own.is_empty() || std::ptr::eq(own, rest.split_off(..own.len()).unwrap()));
        }
        assert!(rest.is_empty());
    }
}
