//! References that survive a safepoint.

use crate::model::{Global, Root};
use std::marker::PhantomData;
use std::num::NonZeroUsize;

/// The address of a word that the collector updates during `'s`: a local, an argument, a [`Root`] or a [`Global`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle<'s>(NonZeroUsize, PhantomData<&'s *const ()>);

/// A reference that may be null, and JNI's `jobject`.
pub type Ref<'s> = Option<Handle<'s>>;

impl<'s> Handle<'s> {
    /// # Safety
    /// `word` is not null, and the collector updates it during `'s`.
    #[inline(always)]
    pub(super) unsafe fn of_word(word: *const usize) -> Handle<'s> {
        // SAFETY: by the contract.
        Handle(unsafe { NonZeroUsize::new_unchecked(word as usize) }, PhantomData)
    }

    /// Its object is whatever the root holds at the time. A root's memory stays, even once it is freed.
    pub fn of_root(root: Root) -> Handle<'s> {
        // SAFETY: a root holds null or an object at all times.
        unsafe { Handle::of_word(root.word().as_ptr()) }
    }

    /// As `of_root`.
    pub fn of_global(global: Global) -> Handle<'s> {
        Handle(global.address(), PhantomData)
    }

    pub fn address(self) -> usize {
        self.0.get()
    }
}
