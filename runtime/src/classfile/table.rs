//! The lists that parsing makes.

use std::ops::Deref;

/// As a `Cow`, which would tie a class file to exactly one lifetime.
#[derive(Clone, Debug)]
pub enum Table<'a, T> {
    Owned(Vec<T>),
    Borrowed(&'a [T]),
}

impl<T: Clone> Table<'_, T> {
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        match self {
            Table::Owned(items) => items,
            Table::Borrowed(items) => {
                *self = Table::Owned(items.to_vec());
                self.to_mut()
            }
        }
    }
}

impl<T> Table<'_, T> {
    pub fn allocated_bytes(&self) -> usize {
        if let Table::Owned(items) = self { items.capacity() * size_of::<T>() } else { 0 }
    }
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Table::Borrowed(&[])
    }
}

impl<T> Deref for Table<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Table::Owned(items) => items,
            Table::Borrowed(items) => items,
        }
    }
}

impl<'t, T> IntoIterator for &'t Table<'_, T> {
    type Item = &'t T;
    type IntoIter = std::slice::Iter<'t, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
