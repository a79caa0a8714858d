//! The chain of a class's definitions, from the first to the one that agents gave it last. All stay until the class is
//! unloaded, since frames and stack traces refer to old ones.

use super::{Body, Definition};
use crate::classfile::{Constant, CpIndex};
use parking_lot::Mutex;

/// What has replaced a definition for new calls.
pub struct Redefinition {
    pub definition: Definition,
    /// The bodies that it made obsolete. Frames point to them, so they must not move.
    pub obsolete: Vec<Box<Body>>,
    /// In a class's first redefinition only: what follows the first definition's entries in the *reflected pool*.
    pub more_constants: Mutex<Vec<Constant<'static>>>,
}

/// The chain may be too long to drop by recursion.
impl Drop for Redefinition {
    fn drop(&mut self) {
        let mut rest = self.definition.next.take();
        while let Some(mut next) = rest {
            rest = next.definition.next.take();
        }
    }
}

impl Definition {
    pub fn latest(&self) -> &Definition {
        self.redefinitions().last().map_or(self, |next| &next.definition)
    }

    pub fn is_latest(&self) -> bool {
        self.next.get().is_none()
    }

    pub(super) fn redefinitions(&self) -> impl Iterator<Item = &Redefinition> {
        std::iter::successors(self.next.get(), |next| next.definition.next.get()).map(|next| &**next)
    }

    /// All of the class's definitions, oldest first.
    pub fn versions(&self) -> impl Iterator<Item = &'static Definition> + use<> {
        std::iter::successors(self.class.definition.as_deref(), |earlier| Some(&earlier.next.get()?.definition))
    }

    /// Its place among the `versions`.
    #[inline]
    pub fn version(&self) -> usize {
        self.versions().take_while(|&earlier| !std::ptr::eq(earlier, self)).count()
    }

    /// For a first definition: an entry of the reflected pool, in which the library looks up what annotations name.
    ///
    /// A class has only one, and reflective objects may have been made from any of its definitions. So the pool is the
    /// first definition's, and grows by what later annotations need.
    pub fn reflected_constant(&self, index: CpIndex) -> Option<Constant<'static>> {
        match usize::from(index.0).checked_sub(self.file.pool.len()) {
            None => Some(self.file.pool.get(index)),
            Some(beyond) => self.next.get()?.more_constants.lock().get(beyond).copied(),
        }
    }

    /// For a first definition: the index in the reflected pool for an annotation's constant, which a later definition
    /// has at `index`. It fails if the pool is full.
    pub fn reflected_index(&self, constant: Constant<'static>, index: CpIndex) -> Option<CpIndex> {
        use Constant::*;
        if !matches!(constant, Utf8(_) | Integer(_) | Long(_) | Float(_) | Double(_)) {
            return Some(CpIndex(0));
        }
        if self.file.pool.get(index).is_same_literal(constant) {
            return Some(index);
        }
        let mut more = self.next.get()?.more_constants.lock();
        let position = more.iter().position(|known| known.is_same_literal(constant)).unwrap_or(more.len());
        let index = u16::try_from(self.file.pool.len() + position).ok()?;
        if position == more.len() {
            more.push(constant);
        }
        Some(CpIndex(index))
    }
}
