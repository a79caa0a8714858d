//! Moving a parsed class to the memory in which it will stay.

use super::reader::Reader;
use super::{ClassFile, Member, Table};

/// Memory that outlives a class file.
pub trait Destination<'a> {
    fn copy<T: Copy>(&mut self, items: &[T]) -> &'a [T];
}

impl<'a> ClassFile<'a> {
    /// What `move_tables` needs, but for alignment.
    pub fn size_of_tables(&self) -> usize {
        size_of_val(&*self.pool.offsets) + size_of_val(&*self.fields) + size_of_val(&*self.methods)
    }

    /// What it holds on the C heap.
    pub fn allocated_bytes(&self) -> usize {
        let tables =
            self.pool.offsets.allocated_bytes() + self.fields.allocated_bytes() + self.methods.allocated_bytes();
        tables + size_of_val(&*self.interfaces) + size_of_val(&*self.bootstrap_methods)
    }

    /// Afterwards nothing refers to the old bytes. It comes before `move_tables`.
    pub fn move_bytes(&mut self, to: &mut impl Destination<'a>) {
        let (old, new) = (self.bytes, to.copy(self.bytes));
        // What the VM has added lies elsewhere.
        let moved = |part: &'a [u8]| {
            let offset = part.as_ptr().addr().wrapping_sub(old.as_ptr().addr());
            new.get(offset..).and_then(|rest| rest.get(..part.len())).unwrap_or(part)
        };
        // The pattern is complete, so that no new field is forgotten.
        let ClassFile {
            bytes,
            major: _,
            minor: _,
            pool,
            access: _,
            this_class: _,
            name,
            super_name,
            interfaces,
            fields,
            methods,
            attributes,
            bootstrap_methods,
        } = self;
        let members = fields.to_mut().iter_mut().chain(methods.to_mut());
        let of_members = members
            .flat_map(|Member { access: _, name, descriptor, attributes }| [name, descriptor, &mut attributes.bytes]);
        let of_class =
            [bytes, &mut pool.bytes, name, &mut attributes.bytes].into_iter().chain(super_name).chain(interfaces);
        of_class.chain(of_members).for_each(|part| *part = moved(part));
        for reader in bootstrap_methods {
            *reader = Reader::new(moved(reader.rest()));
        }
    }

    pub fn move_tables(&mut self, to: &mut impl Destination<'a>) {
        self.methods = Table::Borrowed(to.copy(&self.methods));
        self.fields = Table::Borrowed(to.copy(&self.fields));
        self.pool.offsets = Table::Borrowed(to.copy(&self.pool.offsets));
    }
}
